// What a FilterFile and its KeyIndex share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>

#include "blockbloom/detail/buffer.h"
#include "src/file/page_store.h"
#include "src/file/reader.h"
#include "src/file/threshold.h"
#include "src/os/mapping.h"

namespace blockbloom::detail {

// A file, verified but for the pages of an index.
class OpenFilter {
 public:
  enum class Parts : std::uint8_t { all, index_only };

  // Copies what answers rely on, so the file may change afterwards.
  OpenFilter(const std::filesystem::path& path, Parts parts, Threads threads);
  // Both work in place, so nothing may change the file or the bytes.
  OpenFilter(const OpenFile& file, Threads threads);
  OpenFilter(std::span<const std::byte> bytes, Threads threads);

  [[nodiscard]] const Reader& reader() const noexcept { return reader_; }
  [[nodiscard]] const Header& header() const noexcept { return reader_.header(); }
  [[nodiscard]] const FileInfo& info() const noexcept { return header().info; }
  // Null for a classic or a growing file, and for one opened for its index only.
  [[nodiscard]] const FilterView* filter() const noexcept {
    return ready_filter_.load(std::memory_order_acquire);
  }
  // The same, for so many lookups. If only the index was opened, the filter is copied too once the
  // lookups that went without it have cost about as much as that, provided that it fits in memory.
  [[nodiscard]] const FilterView* filter_for(std::size_t lookups) const;
  // For an exact file.
  [[nodiscard]] std::span<const std::byte> directory() const noexcept { return directory_; }
  [[nodiscard]] const PageStore& pages() const noexcept { return *pages_; }

  // Says that the whole index will be read, so that what is not cached comes in large pieces.
  void expect_all_pages() const noexcept { mapping_.read_into_huge_pages(0); }

 private:
  void open(Parts parts, Threads threads);
  void open_filter(Threads threads) const;
  // The section's bytes, verified, where they will not change: in `copy`, if need be.
  std::span<const std::byte> keep(const Section& section, Buffer& copy, Threads threads) const;

  // Copying 4 KiB of a filter takes about as long as a lookup in the file.
  static constexpr std::uint64_t filter_bytes_per_lookup = 4096;

  Mapping mapping_;  // only for a file that is used in place
  Reader reader_;

  mutable Buffer blocks_;
  mutable std::optional<FilterView> filter_;
  mutable std::atomic<const FilterView*> ready_filter_ = nullptr;
  mutable Threshold unfiltered_lookups_{header().layout.arrays.front().size /
                                        filter_bytes_per_lookup};

  Buffer copied_directory_;
  std::span<const std::byte> directory_;
  std::optional<PageStore> pages_;
};

}  // namespace blockbloom::detail
