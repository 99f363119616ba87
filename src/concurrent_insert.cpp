// Inserts from many threads into one filter. Atomic ORs would cost eight locked instructions a key.
// Instead each thread sorts its keys by stripe, a range of blocks, and runs the ordinary kernel on
// a stripe's keys under that stripe's lock.

#include <array>
#include <bit>
#include <mutex>
#include <thread>

#include "blockbloom/filter.h"
#include "src/batch.h"
#include "src/parallel.h"

namespace blockbloom {
namespace {

constexpr std::size_t stripe_bits = 5;
constexpr std::size_t stripes = std::size_t{1} << stripe_bits;
constexpr std::size_t queue_keys = 128;
// With more threads than this, hashing every key in each would take longer than their cache misses.
constexpr unsigned most_owners = 4;
// Numbers go into a filter that is in cache faster than they can be shared out: at 4 MiB, two
// threads took 1.8 times as long as one.
constexpr std::size_t least_shared_bytes = std::size_t{16} << 20;

// All filters share these, so that a filter carries no locks, and stays movable.
std::mutex& lock_for(const std::byte* blocks, std::size_t stripe) {
  struct alignas(64) Lock {
    std::mutex mutex;
  };
  static constinit std::array<Lock, 256> locks;
  const Hash filter = Hasher()(reinterpret_cast<std::uintptr_t>(blocks));
  return locks[(filter.value + stripe) % locks.size()].mutex;
}

class StripeQueues {
 public:
  StripeQueues(const simd::Table& table, unsigned k)
      : table_(table),
        kernel_(simd::running_kernels().layout(k).insert),
        stripe_shift_(std::bit_width((table.block_count - 1) >> stripe_bits)) {}

  void add(std::span<const Hash> hashes) {
    const simd::Table table = table_;
    const std::uint64_t shift = stripe_shift_;
    for (const Hash hash : hashes) {
      const std::uint64_t block = simd::scale(hash.value, table.block_count);
      // Blocks load while their keys queue, so locks are held for no cache miss.
      simd::prefetch_line(table.blocks + block * block_bytes);
      const std::size_t stripe = block >> shift;
      queues_[stripe][lengths_[stripe]] = hash.value;
      if (++lengths_[stripe] == queue_keys) flush(stripe);
    }
  }

  void flush_all() {
    for (std::size_t stripe = 0; stripe < stripes; ++stripe) {
      if (lengths_[stripe] != 0) flush(stripe);
    }
  }

 private:
  void flush(std::size_t stripe) {
    // A lock is held for far less time than it takes to sleep and be woken.
    std::unique_lock lock(lock_for(table_.blocks, stripe), std::defer_lock);
    while (!lock.try_lock()) std::this_thread::yield();
    kernel_(table_, {queues_[stripe].data(), lengths_[stripe], simd::Holds::hashes}, nullptr);
    lengths_[stripe] = 0;
  }

  simd::Table table_;
  simd::BatchKernel kernel_;
  std::uint64_t stripe_shift_;
  std::array<std::uint32_t, stripes> lengths_{};
  std::array<std::array<std::uint64_t, queue_keys>, stripes> queues_;
};

}  // namespace

void Filter::insert_concurrently(const Keys& keys) noexcept {
  StripeQueues queues({buffer_.data(), plan().blocks}, plan().k);
  with_hashes(keys, hasher(), nullptr, [&](std::span<const Hash> hashes, std::uint8_t*) {
    queues.add(hashes);
    return hashes.size();
  });
  queues.flush_all();
}

void Filter::insert(const Keys& keys, Threads threads) {
  require_threads(threads);
  if (threads.count == 1 || keys.size() <= rows_worth_a_thread) return insert(keys);
  const bool strings = KeyReader(keys).holds_strings();
  if (!strings && size_bytes() < least_shared_bytes) return insert(keys);
  if (strings || threads.count > most_owners) {
    sum_in_parallel(keys, threads, [this](const Keys& slice, std::size_t) {
      insert_concurrently(slice);
      return slice.size();
    });
    return;
  }
  // Each thread hashes every key, and inserts those in its own range of blocks.
  run_tasks(threads.count, threads, [&](std::size_t owner, unsigned) {
    const std::size_t first = plan().blocks * owner / threads.count * block_bytes;
    const std::size_t end = plan().blocks * (owner + 1) / threads.count * block_bytes;
    alignas(block_bytes) std::array<std::byte, simd::spare_blocks * block_bytes> spare{};
    run_kernel(simd::running_kernels().layout(plan().k).insert_owned,
               {buffer_.data(), plan().blocks, nullptr, first, end - first, spare.data()}, keys,
               hasher(), nullptr);
  });
}

}  // namespace blockbloom
