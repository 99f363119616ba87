// Not part of the public API.
#pragma once

#include <cstddef>
#include <memory>
#include <memory_resource>
#include <span>

namespace blockbloom::detail {

// Zeroed bytes on a 64-byte boundary. Without a memory resource, large buffers get huge pages.
class Buffer {
 public:
  Buffer() = default;
  // Throws OutOfMemory, or what the resource throws.
  explicit Buffer(std::size_t size, std::pmr::memory_resource* resource = nullptr);
  // A copy comes from the same resource.
  Buffer(const Buffer& other);
  Buffer(Buffer&&) noexcept = default;
  Buffer& operator=(const Buffer& other) { return *this = Buffer(other); }
  Buffer& operator=(Buffer&&) noexcept = default;
  ~Buffer() = default;

  // Zeroes the caller's memory, and never frees it. Throws InvalidArgument if it is misaligned.
  static Buffer borrow(std::span<std::byte> memory);

  [[nodiscard]] std::byte* data() const noexcept { return data_.get(); }
  [[nodiscard]] std::size_t size() const noexcept { return data_ ? data_.get_deleter().size : 0; }
  [[nodiscard]] std::span<std::byte> span() const noexcept { return {data(), size()}; }
  [[nodiscard]] std::pmr::memory_resource* resource() const noexcept {
    return data_.get_deleter().resource;
  }

 private:
  struct Release {
    std::size_t size;
    std::pmr::memory_resource* resource;
    bool borrowed;
    void operator()(std::byte* data) const noexcept;
  };

  std::unique_ptr<std::byte, Release> data_;
};

}  // namespace blockbloom::detail
