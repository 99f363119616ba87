// A file's bytes in the address space.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>

#include "src/os/file.h"

namespace blockbloom::detail {

// A whole file, read-only. It stays valid after the file is closed. Its bytes change with the file,
// and reading one that the file no longer has raises SIGBUS.
class Mapping {
 public:
  Mapping() = default;
  explicit Mapping(const OpenFile& file);
  Mapping(Mapping&& other) noexcept : bytes_(std::exchange(other.bytes_, {})) {}
  Mapping& operator=(Mapping&& other) noexcept {
    std::swap(bytes_, other.bytes_);
    return *this;
  }
  ~Mapping();

  [[nodiscard]] std::span<const std::byte> bytes() const noexcept { return bytes_; }

  // Fills `into` with pieces of equal size, one from each of up to max_gathered offsets. The kernel
  // does the copying, so there is no SIGBUS. Returns false if the mapping or the file lacks a
  // piece, or if the system does not allow the call.
  static constexpr std::size_t max_gathered = 32;
  [[nodiscard]] bool gather(std::span<const std::uint64_t> offsets,
                            std::span<std::byte> into) const noexcept;

  // Both are only advice, about the file from `offset` on. The first is for what is not cached yet.
  // The second moves what is, once for all readers, and needs a recent kernel.
  void read_into_huge_pages(std::uint64_t offset) const noexcept;
  void move_into_huge_pages(std::uint64_t offset) const noexcept;

 private:
  void advise(std::uint64_t offset, int advice) const noexcept;

  std::span<std::byte> bytes_;
};

}  // namespace blockbloom::detail
