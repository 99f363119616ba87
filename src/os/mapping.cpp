#include "src/os/mapping.h"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>

namespace blockbloom::detail {

Mapping::Mapping(const OpenFile& file) {
  const std::uint64_t size = file.size();
  if (size == 0) return;
  void* start = ::mmap(nullptr, size, PROT_READ, MAP_SHARED, file.fd.get(), 0);
  if (start == MAP_FAILED) throw_io_error(file.name, "map");
  bytes_ = {static_cast<std::byte*>(start), size};
}

Mapping::~Mapping() {
  if (!bytes_.empty()) ::munmap(bytes_.data(), bytes_.size());
}

// One call for all the pieces, whose cache misses overlap. With its checksum, a random piece of
// 1 KiB takes 170 ns so, against 570 with a pread() each and 90 when read in place.
bool Mapping::gather(std::span<const std::uint64_t> offsets,
                     std::span<std::byte> into) const noexcept {
  if (offsets.empty()) return true;
  const std::size_t size = into.size() / offsets.size();
  std::array<iovec, max_gathered> pieces;
  for (std::size_t i = 0; i < offsets.size(); ++i) {
    if (offsets[i] + size > bytes_.size()) return false;
    pieces[i] = {&bytes_[offsets[i]], size};
    // A prefetch never faults.
    for (std::size_t at = 0; at < size; at += 64) __builtin_prefetch(&bytes_[offsets[i] + at]);
  }
  // A write to this very process. process_vm_readv() would pin each piece, and be as slow as
  // pread().
  const iovec destination{into.data(), into.size()};
  return ::process_vm_writev(::getpid(), pieces.data(), offsets.size(), &destination, 1, 0) ==
         static_cast<ssize_t>(into.size());
}

void Mapping::read_into_huge_pages(std::uint64_t offset) const noexcept {
  advise(offset, MADV_HUGEPAGE);
}

void Mapping::move_into_huge_pages(std::uint64_t offset) const noexcept {
  constexpr int collapse = 25;  // MADV_COLLAPSE, which glibc names only from 2.37
  advise(offset, collapse);
}

void Mapping::advise(std::uint64_t offset, int advice) const noexcept {
  if (bytes_.size() < offset + huge_page_size) return;
  const std::span<std::byte> range = bytes_.subspan(offset - offset % huge_page_size);
  ::madvise(range.data(), range.size(), advice);
}

}  // namespace blockbloom::detail
