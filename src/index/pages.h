// Reads the sorted entries of an open exact file, verifying each page before it is relied on.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>

#include "simd/kernels.h"
#include "src/file/open_filter.h"
#include "src/index/entry.h"
#include "src/message.h"

namespace blockbloom::detail {

// Sorted entries at any alignment. Whatever they hold, no search leaves them.
template <class Entry>
struct SortedRun {
  const std::byte* bytes;
  std::uint64_t size;

  Entry operator[](std::uint64_t i) const { return read_as<Entry>(bytes + i * sizeof(Entry)); }
  void prefetch(std::uint64_t i) const { __builtin_prefetch(bytes + i * sizeof(Entry)); }

  // The last entry that is at most `wanted`, or else the first. A guess that is off by less than
  // `reach` keeps the search to a few cache lines.
  [[nodiscard]] std::uint64_t search(Entry wanted, std::uint64_t guess, std::uint64_t reach) const {
    std::uint64_t low = guess - std::min(guess, reach);
    std::uint64_t high = std::min(size, low + 2 * reach);
    if (ByRank{}(wanted, (*this)[low])) {
      high = std::exchange(low, 0);
    } else if (high < size && !ByRank{}(wanted, (*this)[high])) {
      low = std::exchange(high, size);
    }
    for (std::uint64_t count = high - low; count > 1; count -= count / 2) {
      low += ByRank{}(wanted, (*this)[low + count / 2]) ? 0 : count / 2;
    }
    return low;
  }
};

template <class Entry>
class Pages {
 public:
  static constexpr std::uint64_t per_page = page_bytes / sizeof(Entry);

  explicit Pages(const OpenFilter& file)
      : file_(file),
        section_(file.header.layout.pages),
        entries_{section_.in(file.bytes).data(), *file.header.info.keys},
        firsts_{file.header.layout.arrays.back().in(file.bytes).data(), section_.pieces()} {}

  [[nodiscard]] std::uint64_t size() const { return entries_.size; }

  // Writes the place of each entry, or KeyIndex::absent.
  void find(std::span<const Entry> wanted, std::uint64_t* places) const {
    // Each step of a search misses the cache, so a group takes each step together.
    constexpr std::size_t group = 32;
    if (entries_.size == 0) {
      std::fill_n(places, wanted.size(), KeyIndex::absent);
      return;
    }
    for (std::size_t first = 0; first < wanted.size(); first += group) {
      const auto part = wanted.subspan(first, std::min(group, wanted.size() - first));
      find_pages(part, places + first);
      find_in_pages(part, places + first);
    }
  }

  struct Range {
    std::uint64_t first;
    std::uint64_t count;
  };

  [[nodiscard]] Range range_of(std::size_t partition) const {
    const auto start_of = [&](std::uint64_t p) {
      return p == partitions ? size() : count_below(p << (64 - partition_bits));
    };
    const std::uint64_t first = start_of(partition);
    return {first, std::max(first, start_of(partition + 1)) - first};
  }

  void copy(std::uint64_t first, std::span<Entry> into) const {
    for (std::uint64_t done = 0; done < into.size();) {
      const std::uint64_t place = first + done;
      const std::uint64_t count = std::min(into.size() - done, per_page - place % per_page);
      require_sound(place / per_page);
      std::memcpy(&into[done], entries_.bytes + place * sizeof(Entry), count * sizeof(Entry));
      done += count;
    }
  }

  // Checks the page's checksum, its order and its place in the directory.
  void require_sound(std::uint64_t page) const {
    require_checksum(page);
    const SortedRun<Entry> run = run_of(page);
    std::uint64_t rises = 0;
    for (std::uint64_t i = 1; i < run.size; ++i) rises += ByRank{}(run[i - 1], run[i]) ? 1U : 0U;
    const bool fits = run[0] == firsts_[page] &&
                      (page + 1 == firsts_.size || ByRank{}(run[run.size - 1], firsts_[page + 1]));
    const bool padded = std::ranges::all_of(bytes_of(page).subspan(run.size * sizeof(Entry)),
                                            [](std::byte byte) { return byte == std::byte{0}; });
    if (rises + 1 == run.size && fits && padded) return;
    throw_format_error(file_.header.checksums.file_name,
                       message("damaged: page ", page, " of its index is out of order"));
  }

 private:
  // How many entries have a hash below this one.
  [[nodiscard]] std::uint64_t count_below(std::uint64_t hash) const {
    if (entries_.size == 0 || hash == 0) return 0;
    Entry wanted;
    std::memset(&wanted, 0xFF, sizeof wanted);
    wanted.value = hash - 1;
    const std::uint64_t page = firsts_.search(wanted, 0, firsts_.size);
    require_sound(page);
    const std::uint64_t place = page * per_page + run_of(page).search(wanted, 0, per_page);
    return place + (entries_[place].value < hash ? 1 : 0);
  }

  [[nodiscard]] bool is_verified(std::uint64_t page) const {
    return (file_.verified_pages[page / 64].load(std::memory_order_relaxed) >> page % 64 & 1) != 0;
  }

  [[nodiscard]] SortedRun<Entry> run_of(std::uint64_t page) const {
    return {entries_.bytes + page * page_bytes,
            std::min(per_page, entries_.size - page * per_page)};
  }

  // Hashes are uniform, so a hash tells its page nearly, and what is found there corrects that.
  void find_pages(std::span<const Entry> wanted, std::uint64_t* pages) const {
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      pages[i] = scale(wanted[i].value, firsts_.size);
      firsts_.prefetch(pages[i]);
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::uint64_t ahead = pages[i] + scale(wanted[i].value, firsts_.size);
      const std::uint64_t behind = scale(firsts_[pages[i]].value, firsts_.size);
      pages[i] = std::min(ahead - std::min(ahead, behind), firsts_.size - 1);
      firsts_.prefetch(pages[i] - std::min<std::uint64_t>(pages[i], 2));
      firsts_.prefetch(pages[i] + 2);
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      pages[i] = firsts_.search(wanted[i], pages[i], 2);
    }
  }

  // Turns pages into places.
  void find_in_pages(std::span<const Entry> wanted, std::uint64_t* places) const {
    constexpr std::uint64_t reach = 8;  // the guess is nearer than this nine times in ten
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::uint64_t page = places[i];
      const std::uint64_t guess = guess_in(page, wanted[i].value);
      places[i] = page * per_page + guess;
      const bool whole = !is_verified(page);
      const std::uint64_t low = whole ? 0 : guess - std::min(guess, reach);
      const std::uint64_t high = whole ? per_page - 1 : low + 2 * reach;
      for (std::uint64_t j = low; j <= high; j += 64 / sizeof(Entry)) run_of(page).prefetch(j);
      if (whole) __builtin_prefetch(stored_checksums() + page * checksum_bytes);
    }
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const std::uint64_t page = places[i] / per_page;
      require_checksum(page);
      const std::uint64_t place =
          page * per_page + run_of(page).search(wanted[i], places[i] % per_page, reach);
      places[i] = entries_[place] == wanted[i] ? place : KeyIndex::absent;
    }
  }

  [[nodiscard]] std::uint64_t guess_in(std::uint64_t page, std::uint64_t hash) const {
    const std::uint64_t low = firsts_[page].value;
    const std::uint64_t high = page + 1 < firsts_.size ? firsts_[page + 1].value : UINT64_MAX;
    const std::uint64_t size = run_of(page).size;
    return std::min((hash - low) / ((high - low) / per_page + 1) * size / per_page, size - 1);
  }

  [[nodiscard]] const std::byte* stored_checksums() const {
    return &file_.bytes[section_.checksums_offset];
  }

  [[nodiscard]] std::span<const std::byte> bytes_of(std::uint64_t page) const {
    return section_.piece(section_.in(file_.bytes), page);
  }

  // A lookup needs no more: only a faulty writer can leave disorder under a good checksum.
  void require_checksum(std::uint64_t page) const {
    if (is_verified(page)) return;
    file_.header.checksums.check(section_, page, bytes_of(page), stored_checksums());
    // Relaxed, since the bit only tells of bytes that nobody writes.
    file_.verified_pages[page / 64].fetch_or(std::uint64_t{1} << page % 64,
                                             std::memory_order_relaxed);
  }

  const OpenFilter& file_;
  const Section& section_;
  SortedRun<Entry> entries_;
  SortedRun<Entry> firsts_;  // the directory: the first entry of each page
};

}  // namespace blockbloom::detail
