// Keeps entries, unsorted and with repeats, in 256 partitions by the top byte of their hash. Each
// partition is a list of small blocks, which lie in memory until the budget is spent, and then in a
// file.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <mutex>
#include <span>
#include <vector>

#include "blockbloom/builder.h"
#include "blockbloom/detail/buffer.h"
#include "blockbloom/error.h"
#include "src/file/system.h"
#include "src/index/entry.h"

namespace blockbloom::detail {

inline constexpr unsigned partition_bits = 8;
inline constexpr std::size_t partitions = std::size_t{1} << partition_bits;

// A builder's memory and its spill file, for its stores to share.
class SpillSpace {
 public:
  // Throws InvalidArgument if an option is out of range.
  explicit SpillSpace(const BuilderOptions& options);

  [[nodiscard]] const BuilderOptions& options() const noexcept { return options_; }
  [[nodiscard]] std::filesystem::path directory() const;
  [[nodiscard]] std::size_t block_size() const noexcept { return block_size_; }
  // One block for each partition.
  [[nodiscard]] std::size_t slab_size() const noexcept { return block_size_ * partitions; }
  // How many threads can add to a store at once.
  [[nodiscard]] std::size_t lanes() const noexcept;
  [[nodiscard]] std::size_t sorting_bytes() const noexcept;
  // As many of the options' threads as can each have this much memory to sort in; at least one.
  [[nodiscard]] Threads sorters(std::size_t bytes_each) const noexcept;

  // Counts a slab against the budget, and tells whether it was within it.
  bool charge_slab() noexcept;

  // Returns where the block went.
  std::uint64_t spill(std::span<const std::byte> block);
  void read(std::uint64_t offset, std::span<std::byte> block) const { file_.read(offset, block); }

 private:
  BuilderOptions options_;
  std::size_t block_size_;
  std::atomic<std::size_t> charged_ = 0;
  std::mutex file_mutex_;
  OpenFile file_;
  std::uint64_t file_size_ = 0;
};

// A builder's state, which building takes away.
template <class State>
State& unspent(const std::unique_ptr<State>& state) {
  if (!state) throw InvalidArgument("a builder can build only once");
  return *state;
}

// Small, and different for threads that started one after another.
std::size_t number_of_this_thread() noexcept;

template <class Entry>
class SpillStore {
 public:
  explicit SpillStore(SpillSpace& space) : space_(space), lanes_(space.lanes()) {}

  // Safe from several threads at once, but not beside the calls below.
  void add(const Keys& keys, const Hasher& hasher) {
    Lane& lane = lanes_[number_of_this_thread() % lanes_.size()];
    skipping_nulls(keys, nullptr, [&](const Keys& present, std::uint8_t*) {
      return sum_over_chunks(present, chunk_rows, [&](const Keys& chunk, std::size_t) {
        Scratch<Entry> entries;
        make_entries(chunk, hasher, entries.items.data());
        const std::lock_guard lock(lane.mutex);
        scatter(lane, {entries.items.data(), chunk.size()});
        return chunk.size();
      });
    });
  }

  [[nodiscard]] std::uint64_t size(std::size_t partition) const {
    std::uint64_t size = 0;
    for (const Lane& lane : lanes_) {
      if (lane.parts.empty()) continue;
      const Part& part = lane.parts[partition];
      size += (part.in_memory.size() + part.spilled.size()) * per_block();
      size += open_block(lane, partition).size();
    }
    return size;
  }

  [[nodiscard]] std::uint64_t size() const {
    std::uint64_t total = 0;
    for (std::size_t partition = 0; partition < partitions; ++partition) total += size(partition);
    return total;
  }

  // Calls visit(entries) for each block of a partition.
  template <class Visit>
  void each_block(std::size_t partition, Visit visit) const {
    std::vector<Entry> read_back;
    for (const Lane& lane : lanes_) {
      if (lane.parts.empty()) continue;
      for (const Entry* block : lane.parts[partition].in_memory)
        visit(std::span(block, per_block()));
      for (const std::uint64_t offset : lane.parts[partition].spilled) {
        read_back.resize(per_block());
        space_.read(offset, std::as_writable_bytes(std::span(read_back)));
        visit(read_back);
      }
      visit(open_block(lane, partition));
    }
  }

 private:
  struct Cursor {
    Entry* next;
    Entry* end;
  };

  // The full blocks of one partition.
  struct Part {
    std::vector<const Entry*> in_memory;
    std::vector<std::uint64_t> spilled;
  };

  // One thread's share of the store. It takes no memory until it is used.
  struct alignas(64) Lane {
    std::mutex mutex;
    std::vector<Part> parts;
    std::vector<Cursor> cursors;
    std::vector<Buffer> slabs;
    std::span<std::byte> unused;  // of the last slab
  };

  [[nodiscard]] std::size_t per_block() const { return space_.block_size() / sizeof(Entry); }

  [[nodiscard]] std::span<const Entry> open_block(const Lane& lane, std::size_t partition) const {
    const Cursor cursor = lane.cursors[partition];
    return {cursor.end - per_block(), cursor.next};
  }

  void scatter(Lane& lane, std::span<const Entry> entries) {
    if (lane.parts.empty()) start(lane);
    Cursor* const cursors = lane.cursors.data();
    for (const Entry entry : entries) {
      const std::size_t partition = entry.value >> (64 - partition_bits);
      Cursor& cursor = cursors[partition];
      if (cursor.next == cursor.end) [[unlikely]]
        close_block(lane, partition);
      // The hardware does not follow 256 streams.
      __builtin_prefetch(cursor.next + 64 / sizeof(Entry), 1);
      *cursor.next++ = entry;
    }
  }

  void start(Lane& lane) {
    space_.charge_slab();  // a lane needs its first even past the budget, which allows for that
    add_slab(lane);
    lane.cursors.resize(partitions);
    for (Cursor& cursor : lane.cursors) cursor = take_block(lane);
    lane.parts.resize(partitions);
  }

  [[gnu::noinline]] void close_block(Lane& lane, std::size_t partition) {
    Cursor& cursor = lane.cursors[partition];
    const std::span<const Entry> block = open_block(lane, partition);
    if (lane.unused.empty() && space_.charge_slab()) add_slab(lane);
    if (lane.unused.empty()) {
      lane.parts[partition].spilled.push_back(space_.spill(std::as_bytes(block)));
      cursor.next -= block.size();
    } else {
      lane.parts[partition].in_memory.push_back(block.data());
      cursor = take_block(lane);
    }
  }

  void add_slab(Lane& lane) { lane.unused = lane.slabs.emplace_back(space_.slab_size()).span(); }

  Cursor take_block(Lane& lane) {
    auto* block = reinterpret_cast<Entry*>(lane.unused.data());
    lane.unused = lane.unused.subspan(space_.block_size());
    return {block, block + per_block()};
  }

  SpillSpace& space_;
  std::vector<Lane> lanes_;
};

}  // namespace blockbloom::detail
