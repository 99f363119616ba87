// Writes a file from front to back.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include "src/os/file.h"

namespace blockbloom::detail {

// Every write but the last covers whole huge pages of the file. Linux then caches it in huge pages,
// which map 40 times as fast as what writes of 256 KiB leave.
class Appender {
 public:
  // With `durable`, the disk is kept busy as the file grows, so that the final sync finds little.
  Appender(const OpenFile& file, bool durable) noexcept : file_(file), durable_(durable) {}

  void append(std::span<const std::byte> bytes);

  // Writes what is held back. More can be appended afterwards.
  void flush();

 private:
  void write_whole(std::span<const std::byte> bytes);

  const OpenFile& file_;
  bool durable_;
  std::uint64_t written_ = 0;
  std::vector<std::byte> held_;  // what follows `written_`: less than a huge page
};

}  // namespace blockbloom::detail
