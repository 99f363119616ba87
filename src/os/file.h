// Open files that clean up after themselves, and whose failures are IoErrors.
#pragma once

#include <sys/types.h>

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <utility>

namespace blockbloom::detail {

inline constexpr std::size_t huge_page_size = std::size_t{2} << 20;

// Throws "NAME: cannot ACTION: REASON".
[[noreturn]] void throw_io_error(const std::string& name, std::string_view action,
                                 int error = errno);

// Throws IoError for a file that was written to, or cut short, while it was open.
[[noreturn]] void throw_changed(const std::string& name);

class Descriptor {
 public:
  explicit Descriptor(int fd = -1) noexcept : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(other.release()) {}
  Descriptor& operator=(Descriptor&& other) noexcept {
    std::swap(fd_, other.fd_);
    return *this;
  }
  ~Descriptor();

  [[nodiscard]] int get() const noexcept { return fd_; }
  int release() noexcept { return std::exchange(fd_, -1); }
  explicit operator bool() const noexcept { return fd_ >= 0; }

 private:
  int fd_;
};

// Two that differ show that a file was written to. Equal ones prove nothing: timestamps are coarse,
// and can be set back.
struct FileVersion {
  std::int64_t size = 0;
  std::int64_t modified_seconds = 0;
  std::int64_t modified_nanoseconds = 0;

  friend bool operator==(const FileVersion&, const FileVersion&) = default;
};

// A regular file. Any number of threads may read and write at once.
struct OpenFile {
  std::string name;  // for messages
  Descriptor fd{};

  static OpenFile for_reading(const std::filesystem::path& path);
  // Private files with no name, which vanish however the process ends.
  static OpenFile scratch_in(const std::filesystem::path& directory);
  static OpenFile scratch_in_memory();

  [[nodiscard]] std::uint64_t size() const;
  [[nodiscard]] FileVersion version() const;
  // True if the file is mounted by itself, as a container's bind mount of one file is.
  [[nodiscard]] bool is_mount_point_in(const Descriptor& directory) const;
  // Both move every byte, or throw.
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
};

}  // namespace blockbloom::detail
