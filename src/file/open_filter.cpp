#include "src/file/open_filter.h"

#include "blockbloom/error.h"
#include "blockbloom/resources.h"
#include "src/message.h"

namespace blockbloom::detail {
namespace {

// Past a cgroup's limit an allocation succeeds, and the process is killed as it fills the memory.
// Asking for the limit takes about as long as copying a megabyte, so small copies go unchecked.
void require_memory_for(const std::string& name, std::uint64_t bytes) {
  if (bytes < min_builder_memory) return;
  const std::uint64_t usable = usable_memory();
  if (bytes <= usable) return;
  throw OutOfMemory(message(name, ": opening it takes ", bytes,
                            " bytes of memory, and this process is limited to ", usable));
}

}  // namespace

OpenFilter::OpenFilter(const std::filesystem::path& path, Parts parts, Threads threads)
    : reader_(path) {
  open(parts, threads);
}

OpenFilter::OpenFilter(const OpenFile& file, Threads threads)
    : mapping_(file), reader_(mapping_.bytes(), file.name) {
  const std::uint64_t first = header().layout.arrays.front().offset;
  mapping_.read_into_huge_pages(first);
  open(Parts::all, threads);
  // A file that another program wrote may be cached in small pages, which probe up to 45% slower.
  mapping_.move_into_huge_pages(first);
}

OpenFilter::OpenFilter(std::span<const std::byte> bytes, Threads threads) : reader_(bytes) {
  open(Parts::all, threads);
}

void OpenFilter::open(Parts parts, Threads threads) {
  const std::vector<Section>& arrays = header().layout.arrays;
  const auto open_filter = [&] {
    filter_.emplace(keep(arrays.front(), threads), info().plans.front(), info().scheme);
  };
  if (parts == Parts::index_only) header().require_kind({FileKind::exact});
  switch (info().kind) {
    case FileKind::exact:
      if (parts == Parts::all) open_filter();
      directory_ = keep(arrays.back(), threads);
      pages_.emplace(reader_);
      return;
    case FileKind::plain:
      open_filter();
      break;
    case FileKind::counting:
      open_filter();
      reader_.verify(arrays.back(), threads);
      break;
    case FileKind::classic:
    case FileKind::growing:
      for (const Section& array : arrays) reader_.verify(array, threads);
      break;
  }
  reader_.close();
}

std::span<const std::byte> OpenFilter::keep(const Section& section, Threads threads) {
  if (!reader_.stable_bytes().empty()) {
    reader_.verify(section, threads);
    return section.in(reader_.stable_bytes());
  }
  require_memory_for(reader_.file().name, section.size);
  const std::span<std::byte> copy = copies_.emplace_back(section.size).span();
  reader_.read_all(section, copy, threads);
  return copy;
}

}  // namespace blockbloom::detail
