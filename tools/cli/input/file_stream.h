// A file, a pipe or standard input.
#pragma once

#include <atomic>
#include <cstdint>
#include <optional>
#include <string>

#include "tools/cli/input/stream.h"

namespace blockbloom::cli {

// The size of a regular file, or nothing for a pipe or device. "-" is standard input. Throws
// IoError for a path that is missing or a directory.
std::optional<std::uint64_t> regular_file_size(const std::string& path);

class FileStream final : public Stream {
 public:
  explicit FileStream(const std::string& path);
  ~FileStream() override;

  // For a regular file, the bytes that read() has yet to give. A file ends where it did when it was
  // opened, so output that is appended to it is not read back.
  [[nodiscard]] std::optional<std::uint64_t> bytes_left() const;

  // For a regular file, what read() would give `distance` bytes on, filling `out` unless the file
  // ends. Any number of threads may call it at once.
  std::size_t read_at(std::uint64_t distance, std::span<char> out);

  // For a progress bar. Any thread may call it.
  [[nodiscard]] std::uint64_t bytes_read() const;

  // Makes a read that waits on a pipe, in another thread, throw IoError soon.
  void cancel() { cancelled_ = true; }

  bool ready_by(std::chrono::steady_clock::time_point deadline) override;

 private:
  std::size_t fetch(std::span<char> out) override;
  std::size_t read_regular(std::uint64_t position, std::span<char> out);

  std::optional<std::uint64_t> size_;
  int descriptor_;
  std::uint64_t origin_ = 0;  // Standard input may be part of the way through a file.
  std::uint64_t fetched_ = 0;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace blockbloom::cli
