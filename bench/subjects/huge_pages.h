// Memory on huge pages at every size, for the peers and the limit.
#pragma once

#include <sys/mman.h>

#include <cstddef>
#include <memory_resource>
#include <new>

namespace blockbloom::bench {

class HugePages final : public std::pmr::memory_resource {
  static constexpr std::size_t page_bytes = std::size_t{2} << 20;

  static std::size_t whole_pages(std::size_t bytes) {
    return (bytes + page_bytes - 1) / page_bytes * page_bytes;
  }

  // Mapped afresh, as the heap may hand back memory that is on small pages already. The spare page
  // leaves room to align, and the start of the mapping is kept just before the aligned address.
  void* do_allocate(std::size_t bytes, std::size_t /*alignment*/) override {
    void* const mapping = mmap(nullptr, whole_pages(bytes) + page_bytes, PROT_READ | PROT_WRITE,
                               MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (mapping == MAP_FAILED) throw std::bad_alloc();
    const std::size_t skip = page_bytes - reinterpret_cast<std::size_t>(mapping) % page_bytes;
    void* const aligned = static_cast<std::byte*>(mapping) + skip;
    madvise(aligned, whole_pages(bytes), MADV_HUGEPAGE);
    static_cast<void**>(aligned)[-1] = mapping;
    return aligned;
  }

  void do_deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) override {
    munmap(static_cast<void**>(memory)[-1], whole_pages(bytes) + page_bytes);
  }

  [[nodiscard]] bool do_is_equal(const memory_resource& other) const noexcept override {
    return this == &other;
  }
};

}  // namespace blockbloom::bench
