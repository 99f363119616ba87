// Turns one partition into its distinct entries, in order. Hashes are uniform, so two counting
// passes all but sort them; entries made to defeat that cost no more than std::sort.
#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include "blockbloom/detail/buffer.h"
#include "src/index/entry.h"
#include "src/index/pages.h"
#include "src/index/spill_store.h"

namespace blockbloom::detail {

// One thread's. It keeps its memory from one partition to the next.
template <class Entry>
class Sorter {
 public:
  // The memory for a partition of so many entries, if they are distinct.
  static std::size_t bytes_for(std::uint64_t entries) {
    return 2 * with_slack(entries) * sizeof(Entry);
  }

  [[nodiscard]] std::span<const Entry> entries() const { return {data(), size_}; }

  // Takes a store's partition in place of what it had. Repeats are dropped whenever the memory for
  // sorting runs out, so that one key a billion times needs no more.
  void load(const SpillStore<Entry>& store, std::size_t partition, const SpillSpace& space) {
    size_ = 0;
    std::uint64_t unread = store.size(partition);
    reserve(std::min<std::uint64_t>(unread, space.sorting_bytes() / bytes_for(1)));
    store.each_block(partition, [&](std::span<const Entry> block) {
      if (size_ + block.size() > capacity()) {
        sort_and_drop_repeats();
        reserve(size_ + std::min(unread, size_ + block.size()));
      }
      std::ranges::copy(block, data() + size_);
      size_ += block.size();
      unread -= block.size();
    });
    sort_and_drop_repeats();
  }

  // Adds the entries that an index has in the partition.
  void unite(const Pages<Entry>& index, std::size_t partition) {
    const auto start_of = [&](std::size_t p) {
      return p == partitions ? index.size() : index.count_below(p << (64 - partition_bits));
    };
    const std::uint64_t first = start_of(partition);
    const std::uint64_t count = std::max(first, start_of(partition + 1)) - first;
    reserve(size_ + count);
    const std::span<Entry> added(data() + size_, count);
    index.copy(first, added);
    keep_spare(
        std::set_union(data(), data() + size_, added.begin(), added.end(), spare(), ByRank{}));
  }

  // Returns how many it had of them.
  std::size_t subtract(std::span<const Entry> removed) {
    if (removed.empty()) return 0;
    const std::size_t before = size_;
    keep_spare(std::set_difference(data(), data() + size_, removed.begin(), removed.end(), spare(),
                                   ByRank{}));
    return before - size_;
  }

 private:
  // Partitions differ little in size, and this saves growing for each that is a little larger.
  static std::size_t with_slack(std::uint64_t entries) { return entries + entries / 32; }

  [[nodiscard]] Entry* data() const { return reinterpret_cast<Entry*>(data_.data()); }
  [[nodiscard]] Entry* spare() const { return reinterpret_cast<Entry*>(spare_.data()); }
  [[nodiscard]] std::size_t capacity() const { return data_.size() / sizeof(Entry); }

  void keep_spare(const Entry* end) {
    size_ = static_cast<std::size_t>(end - spare());
    std::swap(data_, spare_);
  }

  void reserve(std::size_t count) {
    if (count <= capacity()) return;
    const std::size_t bytes = with_slack(count) * sizeof(Entry);
    spare_ = {};
    spare_ = Buffer(bytes);
    keep_spare(std::ranges::copy(entries(), spare()).out);
    spare_ = {};
    spare_ = Buffer(bytes);
  }

  // Orders `from` into `to` by the `bits` bits of the hash after the first `skipped`. Leaves the
  // end of each digit's run in `ends`.
  template <class Count>
  static void distribute(std::span<const Entry> from, Entry* to, unsigned skipped, unsigned bits,
                         std::vector<Count>& ends) {
    const std::uint64_t mask = (std::uint64_t{1} << bits) - 1;
    const unsigned shift = 64 - skipped - bits;
    ends.assign(mask + 1, 0);
    Count* const next = ends.data();
    for (const Entry entry : from) ++next[entry.value >> shift & mask];
    std::exclusive_scan(ends.begin(), ends.end(), ends.begin(), Count{0});
    for (const Entry entry : from) to[next[entry.value >> shift & mask]++] = entry;
  }

  void sort_and_drop_repeats() {
    // Buckets of up to 2,048 entries, which are then sorted in L1.
    const unsigned bits = std::min(11U, static_cast<unsigned>(std::bit_width(size_ >> 11)));
    distribute(entries(), spare(), partition_bits, bits, bucket_ends_);
    Entry* out = data();
    std::size_t first = 0;
    for (const std::size_t end : bucket_ends_) {
      const std::span<Entry> sorted(out, end - first);
      sort_bucket({spare() + first, sorted.size()}, sorted, partition_bits + bits);
      out += std::unique(sorted.begin(), sorted.end()) - sorted.begin();
      first = end;
    }
    size_ = static_cast<std::size_t>(out - data());
  }

  void sort_bucket(std::span<Entry> bucket, std::span<Entry> sorted, unsigned skipped) {
    const unsigned bits = std::min(16U, static_cast<unsigned>(std::bit_width(bucket.size())));
    distribute<std::size_t>(bucket, sorted.data(), skipped, bits, digit_ends_);
    if (!finish_by_insertion(sorted)) std::sort(sorted.begin(), sorted.end(), ByRank{});
  }

  // Gives up if the entries prove far from sorted.
  static bool finish_by_insertion(std::span<Entry> entries) {
    std::size_t moves = 0;
    for (std::size_t i = 1; i < entries.size(); ++i) {
      const Entry entry = entries[i];
      if (!ByRank{}(entry, entries[i - 1])) continue;
      std::size_t place = i;
      for (; place > 0 && ByRank{}(entry, entries[place - 1]); --place) {
        entries[place] = entries[place - 1];
      }
      entries[place] = entry;
      moves += i - place;
      if (moves > 16 * entries.size()) return false;
    }
    return true;
  }

  Buffer data_;
  Buffer spare_;
  std::size_t size_ = 0;
  std::vector<std::size_t> bucket_ends_;
  std::vector<std::size_t> digit_ends_;
};

}  // namespace blockbloom::detail
