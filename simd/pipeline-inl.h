// The one batch loop. It hashes keys a vector at a time into a small ring, prefetches their blocks,
// and hands them to a step (probe, insert...) once the blocks have had time to arrive.

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

// Keys move in groups of eight: one byte of a bitmap.
inline constexpr std::size_t group_keys = 8;

// A group's keys, hashed and placed.
template <class Layout>
struct alignas(64) Group {
  std::uint64_t blocks[group_keys];
  std::uint64_t position_words[group_keys * Layout::position_words];

  // Reading the high half alone saves a vector shift.
  [[nodiscard]] HWY_INLINE std::size_t offset(std::size_t key) const {
    const auto* high_half = reinterpret_cast<const std::byte*>(blocks + key) + 4;
    return read<std::uint32_t>(high_half) * Layout::block_bytes;
  }
  [[nodiscard]] HWY_INLINE const std::uint64_t* positions(std::size_t key) const {
    return position_words + Layout::slot(key);
  }
};

// Hashes and places Count groups of keys.
template <std::size_t Count, class Layout>
HWY_INLINE void locate(const Words& words, const std::uint64_t* keys, V64 block_count,
                       Group<Layout>* groups) {
  Vectors<Count * group_keys / lanes64> hashes;
  BLOCKBLOOM_UNROLL
  for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = load_bytes(D64(), keys + i * lanes64);
  if (words.holds != Holds::hashes) Layout::hash(words, hashes);
  BLOCKBLOOM_UNROLL
  for (std::size_t i = 0; i < hashes.size(); ++i) {
    Group<Layout>& group = groups[i * lanes64 / group_keys];
    const std::size_t key = i * lanes64 % group_keys;
    store_bytes(Layout::block(hashes[i], block_count), group.blocks + key);
    Layout::store_positions(hashes[i], group.position_words + key * Layout::position_words);
  }
}

#ifndef STRIDE
#define STRIDE (lanes64 == 8 ? 4 : lanes64 == 4 ? 2 : 1)
#endif
#ifndef NEAR
#define NEAR 4
#endif
#ifndef FAR
#define FAR 16
#endif

// A Step has:
//   Layout, and `answers`: whether it gives a bit a key
//   static unsigned apply(table, group, count): acts on the first `count` keys, and returns their
//       bits. The rest of the group repeats the last key, so a step that can bear repeats ignores
//       `count`.
//   static void prefetch(table, offset)
template <class Step, bool Prefetch>
HWY_NOINLINE std::size_t run_ring(const Table table, const Words words, std::uint8_t* bitmap) {
  using Layout = typename Step::Layout;
  constexpr std::size_t stride = STRIDE;
  constexpr std::size_t lead = Prefetch ? FAR : NEAR;
  constexpr std::size_t ring_size = 2 * lead;
  Group<Layout> ring[ring_size];
  const V64 block_count = splat(table.block_count);
  const std::size_t whole_groups = words.count / group_keys;
  const std::size_t groups = (words.count + group_keys - 1) / group_keys;
  std::size_t hits = 0;

  const auto prefetch = [&](const Group<Layout>& group) BLOCKBLOOM_INLINE_LAMBDA {
    if constexpr (Prefetch) {
      BLOCKBLOOM_UNROLL
      for (std::size_t key = 0; key < group_keys; ++key) Step::prefetch(table, group.offset(key));
    }
  };
  const auto apply = [&](const Group<Layout>& group, std::size_t index,
                         std::size_t count) BLOCKBLOOM_INLINE_LAMBDA {
    [[maybe_unused]] const unsigned bits = Step::apply(table, group, count) & ((1U << count) - 1);
    if constexpr (Step::answers) {
      bitmap[index] = static_cast<std::uint8_t>(bits);
      hits += hwy::PopCount(bits);
    }
  };

  std::size_t located = 0;
  for (; located + stride <= whole_groups; located += stride) {
    Group<Layout>* ahead = ring + located % ring_size;
    const Group<Layout>* behind = ring + (located - lead) % ring_size;
    locate<stride>(words, words.data + located * group_keys, block_count, ahead);
    BLOCKBLOOM_UNROLL
    for (std::size_t i = 0; i < stride; ++i) {
      prefetch(ahead[i]);
      if (HWY_LIKELY(located >= lead)) apply(behind[i], located - lead + i, group_keys);
    }
  }

  std::size_t applied = std::max(located, lead) - lead;
  for (; located < groups; ++located) {
    const std::uint64_t* keys = words.data + located * group_keys;
    std::uint64_t padded[group_keys];
    if (located == whole_groups) {
      const std::size_t last = words.count % group_keys - 1;
      for (std::size_t i = 0; i < group_keys; ++i) padded[i] = keys[std::min(i, last)];
      keys = padded;
    }
    locate<1>(words, keys, block_count, ring + located % ring_size);
    prefetch(ring[located % ring_size]);
  }
  for (; applied < groups; ++applied) {
    apply(ring[applied % ring_size], applied,
          std::min(group_keys, words.count - applied * group_keys));
  }
  return hits;
}

template <class Step>
std::size_t run_batch(const Table& table, const Words& words, std::uint8_t* bitmap) {
  return table.block_count * Step::bytes_a_block > max_cached_bytes
             ? run_ring<Step, true>(table, words, bitmap)
             : run_ring<Step, false>(table, words, bitmap);
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
