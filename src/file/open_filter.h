// What a FilterFile and its KeyIndex share.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <span>
#include <vector>

#include "blockbloom/detail/buffer.h"
#include "src/file/page_store.h"
#include "src/file/reader.h"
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
  // For a plain, an exact or a counting file, opened with all its parts.
  [[nodiscard]] const FilterView& filter() const noexcept { return *filter_; }
  // For an exact file.
  [[nodiscard]] std::span<const std::byte> directory() const noexcept { return directory_; }
  [[nodiscard]] const PageStore& pages() const noexcept { return *pages_; }

  // Says that the whole index will be read, so that what is not cached comes in large pieces.
  void expect_all_pages() const noexcept { mapping_.read_into_huge_pages(0); }

 private:
  void open(Parts parts, Threads threads);
  // The section's bytes, verified, where they will not change.
  std::span<const std::byte> keep(const Section& section, Threads threads);

  Mapping mapping_;  // only for a file that is used in place
  Reader reader_;
  std::vector<Buffer> copies_;
  std::optional<FilterView> filter_;
  std::span<const std::byte> directory_;
  std::optional<PageStore> pages_;
};

}  // namespace blockbloom::detail
