// What a FilterFile and its KeyIndex share.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include "src/file/header.h"
#include "src/file/system.h"

namespace blockbloom::detail {

// A file's bytes, verified but for the pages of an index.
struct OpenFilter {
  OpenFilter(const OpenFile& file, Threads threads);
  OpenFilter(std::span<const std::byte> file, Threads threads);

  // Says that the whole index will be read, so that what is not cached comes in large pieces.
  void expect_all_pages() const noexcept { mapping.read_into_huge_pages(0); }

  Mapping mapping;  // empty for the caller's bytes
  std::span<const std::byte> bytes;
  Header header;
  std::optional<FilterView> filter;
  // One bit for each page of an index, set once it is verified.
  mutable std::vector<std::atomic<std::uint64_t>> verified_pages;

 private:
  void verify_arrays(Threads threads);
};

}  // namespace blockbloom::detail
