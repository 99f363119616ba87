#include "blockbloom/file.h"
#include "src/file/open_filter.h"

namespace blockbloom {
namespace detail {

OpenFilter::OpenFilter(const OpenFile& file, Threads threads)
    : mapping(file), bytes(mapping.bytes()), header(Header::read(Source(bytes, file.name))) {
  const std::uint64_t first = header.layout.arrays.front().offset;
  mapping.read_into_huge_pages(first);
  verify_arrays(threads);
  // A file that another program wrote may be cached in small pages, which probe up to 45% slower.
  mapping.move_into_huge_pages(first);
}

OpenFilter::OpenFilter(std::span<const std::byte> file, Threads threads)
    : bytes(file), header(Header::read(Source(bytes))) {
  verify_arrays(threads);
}

void OpenFilter::verify_arrays(Threads threads) {
  for (const Section& array : header.layout.arrays) {
    for_each_piece(array, threads, [&](std::uint64_t number) {
      header.checksums.check(array, number, array.piece(array.in(bytes), number),
                             &bytes[array.checksums_offset]);
    });
  }
  const FileInfo& info = header.info;
  if (info.kind != FileKind::classic && info.kind != FileKind::growing) {
    filter.emplace(header.layout.arrays.front().in(bytes), info.plans.front(), info.scheme);
  }
  verified_pages = decltype(verified_pages)(pieces_in(header.layout.pages.pieces(), 64));
}

}  // namespace detail

FilterFile FilterFile::map(const std::filesystem::path& path, Threads threads) {
  return FilterFile(
      std::make_shared<detail::OpenFilter>(detail::OpenFile::for_reading(path), threads));
}

FilterFile FilterFile::view(std::span<const std::byte> bytes, Threads threads) {
  return FilterFile(std::make_shared<detail::OpenFilter>(bytes, threads));
}

const FileInfo& FilterFile::info() const noexcept { return file_->header.info; }

const FilterView& FilterFile::filter() const& {
  file_->header.require_kind({FileKind::plain, FileKind::exact, FileKind::counting});
  return *file_->filter;
}

KeyIndex FilterFile::index() const {
  file_->header.require_kind({FileKind::exact});
  return KeyIndex(file_);
}

void FilterFile::verify(Threads threads) const {
  if (info().kind == FileKind::exact) index().verify(threads);
}

}  // namespace blockbloom
