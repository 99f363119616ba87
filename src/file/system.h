// Open files and mappings that clean up after themselves, and whose failures are IoErrors.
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

// A regular file. Any number of threads may read and write at once.
struct OpenFile {
  std::string name;  // for messages
  Descriptor fd{};

  static OpenFile for_reading(const std::filesystem::path& path);
  // Private files with no name, which vanish however the process ends.
  static OpenFile scratch_in(const std::filesystem::path& directory);
  static OpenFile scratch_in_memory();

  [[nodiscard]] std::uint64_t size() const;
  // Both move every byte, or throw.
  void read(std::uint64_t offset, std::span<std::byte> into) const;
  void write(std::uint64_t offset, std::span<const std::byte> bytes) const;
};

// A whole file, read-only. It stays valid after the file is closed.
class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(const OpenFile& file);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&&) = delete;
  ~Mapping();

  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bytes_; }

  // Both are only advice, about the file from `offset` on. The first is for what is not cached yet.
  // The second moves what is, once for all readers, and needs a recent kernel.
  void read_into_huge_pages(std::uint64_t offset) const noexcept;
  void move_into_huge_pages(std::uint64_t offset) const noexcept;

 private:
  void advise(std::uint64_t offset, int advice) const noexcept;

  std::span<std::byte> bytes_;
};

}  // namespace blockbloom::detail
