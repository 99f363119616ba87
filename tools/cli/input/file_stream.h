// A file, a pipe or standard input.
#pragma once

#include <atomic>
#include <cstdint>
#include <ctime>
#include <optional>
#include <string>

#include "tools/cli/input/stream.h"

namespace blockbloom::cli {

// The size of a regular file, or nothing for a pipe or device. "-" is standard input. Throws
// IoError for a path that is missing or a directory.
std::optional<std::uint64_t> regular_file_size(const std::string& path);

// Whether reading one path would use up the other: both are "-", or they are one pipe or terminal.
bool are_one_stream(const std::string& first, const std::string& second);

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

  // Call it after the last read. Throws InputError if a regular file was written over meanwhile.
  // One that was only appended to has not changed as far as it was read.
  void check_unchanged();

 private:
  [[nodiscard]] bool is_ready_soon() const;
  std::string read_ends();
  std::size_t fetch(std::span<char> out) override;
  std::size_t read_regular(std::uint64_t position, std::span<char> out);

  std::optional<std::uint64_t> size_;
  int descriptor_;
  std::timespec modified_{};
  std::string ends_;          // the first and last bytes of a regular file, as it was opened
  std::uint64_t origin_ = 0;  // Standard input may be part of the way through a file.
  std::uint64_t fetched_ = 0;
  std::atomic<std::uint64_t> bytes_read_ = 0;
  std::atomic<bool> cancelled_ = false;
};

}  // namespace blockbloom::cli
