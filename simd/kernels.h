// What the kernels offer the rest of the library: bytes and keys in, bits out. No vector type
// appears here, and the instruction set is chosen once a batch.
#pragma once

#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <string_view>

#include "blockbloom/detail/single_key.h"

namespace blockbloom::simd {

static_assert(std::endian::native == std::endian::little && sizeof(std::size_t) == 8,
              "blockbloom needs a little-endian 64-bit CPU");

// A counting filter keeps this many planes of counter bits for each block.
inline constexpr std::size_t counter_planes = 4;

inline constexpr std::size_t spare_blocks = 2;

// The high half of the 128-bit product: maps a hash evenly, and in order, to 0 up to `range`.
constexpr std::uint64_t scale(std::uint64_t hash, std::uint64_t range) {
  __extension__ using Wide = unsigned __int128;
  return static_cast<std::uint64_t>(Wide{hash} * range >> 64);
}

// A filter's memory, at any alignment. Probes do not write to it.
struct Table {
  std::byte* blocks;
  std::uint64_t block_count;
  std::byte* counters = nullptr;
  // For insert_owned: the range of `blocks` that it may touch, and spare_blocks that it may spoil.
  std::size_t first_owned_byte = 0;
  std::size_t owned_bytes = 0;
  std::byte* spare = nullptr;
};

// What a batch's 64-bit words hold. Only Parquet hashes 32-bit keys differently from 64-bit ones.
enum class Holds : std::uint8_t { hashes, keys, keys32 };

struct Words {
  const std::uint64_t* data;
  std::size_t count;
  Holds holds;
  std::uint64_t salt = 0;  // XORed into keys before they are mixed
};

// Does one thing to each key in turn. Those that give an answer write one bit a key, with the spare
// bits of the last byte clear, and return the number set; the others ignore `bitmap`.
using BatchKernel = std::size_t (*)(const Table& table, const Words& words, std::uint8_t* bitmap);

struct Census {
  std::uint64_t bits_set = 0;
  double pass_chances = 0;  // summed over blocks: the chance that the block passes a stranger
};

// For one way of placing a key's bits.
struct LayoutKernels {
  BatchKernel probe;
  BatchKernel insert;
  detail::ProbeOne probe_one;
  detail::InsertOne insert_one;
  // Parquet's layout has none of these.
  BatchKernel insert_owned = nullptr;  // leaves out the keys of other ranges
  BatchKernel test_and_insert = nullptr;
  BatchKernel count_up = nullptr;
  BatchKernel count_down = nullptr;
  Census (*census)(const std::byte* blocks, std::uint64_t block_count) = nullptr;
};

struct Kernels {
  std::string_view name;
  LayoutKernels k8;
  LayoutKernels k16;
  LayoutKernels parquet;

  // `hashes` may be the words' own memory.
  void (*hash_integers)(const Words& words, std::uint64_t* hashes);

  // Of `count` bits, writes first + i for each bit i that is set, and returns how many. Needs room
  // for `count` rows.
  std::size_t (*rows_of_bits)(const std::uint8_t* bitmap, std::size_t count, std::uint32_t first,
                              std::uint32_t* rows);

  // These take whole 64-byte blocks.
  void (*unite)(std::byte* into, const std::byte* from, std::uint64_t block_count);
  void (*intersect)(std::byte* into, const std::byte* from, std::uint64_t block_count);
  // Block i of `into`, of which there are `block_count`, becomes the OR of `factor` neighbours.
  void (*fold)(std::byte* into, const std::byte* from, std::uint64_t block_count,
               std::uint64_t factor);

  // XXH3_64bits_withSeed.
  std::uint64_t (*checksum)(const std::byte* bytes, std::size_t size, std::uint64_t seed);

  [[nodiscard]] const LayoutKernels& layout(unsigned k) const { return k == 8 ? k8 : k16; }
};

// Those that this CPU can run, fastest first.
std::span<const Kernels* const> runnable_kernels();

// Null until the first call of kernels() or force_kernel().
extern std::atomic<const Kernels*> chosen_kernels;

// Chooses them on first use, which throws if BLOCKBLOOM_TARGET is wrong.
const Kernels& kernels();

// For calls on a filter, whose constructor has called kernels().
inline const Kernels& running_kernels() noexcept {
  return *chosen_kernels.load(std::memory_order_relaxed);
}

// Always those of the chosen kernels.
const detail::SingleKeyCalls& single_key_calls(unsigned k);

// Into L2, which has room for more misses than L1: 10% to 25% faster from DRAM.
[[gnu::always_inline]] inline void prefetch_line(const std::byte* address) {
  __builtin_prefetch(address, 0, 2);
}

// Prefetching makes a 500 KiB filter 25% slower on AVX-512, and a 900 KiB one 10% faster on AVX2.
inline constexpr std::uint64_t max_cached_bytes = std::uint64_t{768} << 10;

}  // namespace blockbloom::simd
