// The one batch loop. It hashes keys a vector at a time into a small ring, prefetches their blocks,
// and hands them to a step (probe, insert...) once the blocks have had time to arrive.

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

// Keys move in groups of eight: one byte of a bitmap.
inline constexpr std::size_t group_keys = 8;
using GroupVectors = std::array<V64, group_keys / lanes64>;

// A group's keys, hashed and placed.
template <class Layout>
struct alignas(64) Group {
  std::uint64_t offsets[group_keys];  // of their blocks, in bytes
  std::uint64_t position_words[group_keys * Layout::position_words];

  // Takes keys that have been through every step of the mix, or else ready hashes.
  template <bool Mixed>
  HWY_INLINE void place(const GroupVectors& v, V64 block_count) {
    BLOCKBLOOM_UNROLL
    for (std::size_t i = 0; i < v.size(); ++i) {
      const Hashes hashes = Mixed ? Layout::finish(v[i]) : Hashes{v[i], swap_halves(v[i])};
      // Scaling to bytes here is two instructions a vector, in place of one or two a key.
      const V64 block = hn::ShiftRight<32>(Layout::block(hashes, block_count));
      store_bytes(hn::ShiftLeft<std::countr_zero(Layout::block_bytes)>(block),
                  offsets + i * lanes64);
      Layout::store_positions(hashes.whole, position_words + i * lanes64 * Layout::position_words);
    }
  }

  [[nodiscard]] HWY_INLINE const std::uint64_t* positions(std::size_t key) const {
    return position_words + Layout::slot(key);
  }
};

HWY_INLINE GroupVectors load_group(const std::uint64_t* words) {
  GroupVectors v{};
  BLOCKBLOOM_UNROLL
  for (std::size_t i = 0; i < v.size(); ++i) v[i] = load_bytes(D64(), words + i * lanes64);
  return v;
}

// A group that the batch does not fill repeats the last word.
HWY_INLINE GroupVectors load_group(const Words& words, std::size_t group) {
  const std::uint64_t* from = words.data + group * group_keys;
  const std::size_t last = words.count - 1 - group * group_keys;
  if (last >= group_keys - 1) return load_group(from);
  // Padding a copy would be read back before it is stored, and stall.
  const hn::RebindToSigned<D64> d;
  GroupVectors v{};
  BLOCKBLOOM_UNROLL
  for (std::size_t i = 0; i < v.size(); ++i) {
    const auto rows = hn::Min(hn::Iota(d, static_cast<std::int64_t>(i * lanes64)),
                              hn::Set(d, static_cast<std::int64_t>(last)));
    v[i] = hn::GatherIndex(D64(), from, rows);
  }
  return v;
}

template <class Layout, std::size_t Steps = mix_steps>
HWY_INLINE GroupVectors mix(GroupVectors v, const Words& words, std::size_t first_step = 0) {
  BLOCKBLOOM_UNROLL
  for (std::size_t step = 0; step < Steps; ++step) {
    BLOCKBLOOM_UNROLL
    for (V64& h : v) h = Layout::mix(h, first_step + step, words);
  }
  return v;
}

// Mixes several groups at once, each at a different stage, so that no instruction waits for its
// neighbour. Mixing four groups in step is 15% slower on AVX-512. Other targets lack the registers
// for more stages.
template <class Layout, bool Mixes>
struct Conveyor {
  static constexpr std::size_t stages = !Mixes ? 0 : lanes64 == 8 ? 4 : lanes64 == 4 ? 2 : 1;
  std::array<GroupVectors, stages> in_flight;

  // Takes a group, and returns the one that was put in `stages` calls ago.
  HWY_INLINE GroupVectors advance(GroupVectors v, const Words& words) {
    if constexpr (Mixes) {
      const GroupVectors done = in_flight.back();
      BLOCKBLOOM_UNROLL
      for (std::size_t i = 1; i <= stages; ++i) {
        const std::size_t stage = stages - i;
        in_flight[stage] = mix<Layout, mix_steps / stages>(stage == 0 ? v : in_flight[stage - 1],
                                                           words, stage * mix_steps / stages);
      }
      v = done;
    }
    return v;
  }
};

// Hashes and places the groups from `first` up to `end`, one at a time, in a ring of mask + 1.
template <class Layout>
HWY_NOINLINE void locate(const Words& batch, std::uint64_t block_count, std::size_t first,
                         std::size_t end, Group<Layout>* ring, std::size_t mask) {
  const Words words = batch;
  BLOCKBLOOM_NO_UNROLL
  for (std::size_t group = first; group < end; ++group) {
    const GroupVectors v = load_group(words, group);
    if (words.holds == Holds::hashes) {
      ring[group & mask].template place<false>(v, splat(block_count));
    } else {
      ring[group & mask].template place<true>(mix<Layout>(v, words), splat(block_count));
    }
  }
}

// A Step has:
//   Layout, and `answers`: whether it gives a bit a key
//   apply(table, group, count): acts on the first `count` keys. The rest of the group repeats the
//       last key, so a step that can bear repeats ignores `count`.
//   bits(what apply returned): the keys' bits
//   prefetch(table, offset), and `prefetch_lead`: how many groups ahead to call it
template <class Step, bool Prefetch>
class Pipeline {
 public:
  static HWY_NOINLINE std::size_t run(const Table& table, const Words& words,
                                      std::uint8_t* bitmap) {
    Ring ring;
    Pipeline pipeline(table, bitmap, ring);
    const std::size_t groups = (words.count + group_keys - 1) / group_keys;
    std::size_t applied = 0;
    if (groups <= lead + slack) {
      locate(words, table.block_count, 0, groups, ring.data(), ring_size - 1);
      pipeline.prefetch(0, groups);
    } else {
      locate(words, table.block_count, 0, lead, ring.data(), ring_size - 1);
      pipeline.prefetch(0, prefetch_lead);
      applied = words.holds == Holds::hashes ? pipeline.stream<false>(words)
                                             : pipeline.stream<true>(words);
      locate(words, table.block_count, applied + lead, groups, ring.data(), ring_size - 1);
      pipeline.prefetch(applied + prefetch_lead, groups);
    }
    pipeline.drain(applied, words.count);
    return pipeline.hits_;
  }

 private:
  using Layout = typename Step::Layout;
  static constexpr std::size_t prefetch_lead = Prefetch ? Step::prefetch_lead : 0;
  // Groups are located further ahead still. Reading offsets from a vector that has only just been
  // stored stalls: with no gap, prefetching is 25% slower in cache, and with 3 groups, 4%.
  static constexpr std::size_t lead = prefetch_lead + 7;
  // The most groups that stream() leaves unlocated: those on its conveyor, and a partial one.
  static constexpr std::size_t slack = Conveyor<Layout, true>::stages + 1;
  static constexpr std::size_t ring_size = std::bit_ceil(lead + slack);
  using Ring = std::array<Group<Layout>, ring_size>;

  HWY_INLINE Pipeline(const Table& table, std::uint8_t* bitmap, Ring& ring)
      : table_(table), bitmap_(bitmap), ring_(ring) {}

  HWY_INLINE Group<Layout>* after(Group<Layout>* group) {
    return group == &ring_.back() ? ring_.data() : group + 1;
  }

  HWY_INLINE void prefetch(const Group<Layout>& group) {
    if constexpr (Prefetch) {
      BLOCKBLOOM_UNROLL_KEYS
      for (const std::uint64_t offset : group.offsets) Step::prefetch(table_, offset);
    }
  }

  HWY_INLINE void prefetch(std::size_t first, std::size_t end) {
    BLOCKBLOOM_NO_UNROLL
    for (std::size_t group = first; group < end; ++group) prefetch(ring_[group % ring_size]);
  }

  HWY_INLINE void answer(std::size_t group, unsigned bits) {
    if constexpr (Step::answers) {
      bitmap_[group] = static_cast<std::uint8_t>(bits);
      hits_ += hwy::PopCount(bits & 0xFF);
    }
  }

  // The steady state: one group in, one group out. Returns how many were applied.
  template <bool Mixes>
  HWY_INLINE std::size_t stream(const Words words) {
    Conveyor<Layout, Mixes> conveyor{};
    const std::uint64_t* next = words.data + lead * group_keys;
    BLOCKBLOOM_UNROLL
    for (std::size_t i = 0; i != conveyor.stages; ++i, next += group_keys) {
      conveyor.advance(load_group(next), words);
    }
    V64 block_count = splat(table_.block_count);
    Group<Layout>* arriving = &ring_[lead];
    Group<Layout>* loading = &ring_[prefetch_lead];
    Group<Layout>* leaving = ring_.data();
    // A group's answer is read a turn late, when it is ready: 5% faster. The first turn gives the
    // first group no hits, and the second corrects it.
    decltype(Step::apply(table_, *leaving, 0)) found{};
    std::size_t found_for = 0;
    const std::size_t turns = words.count / group_keys - conveyor.stages - lead;
    BLOCKBLOOM_NO_UNROLL
    for (std::size_t turn = 0; turn < turns; found_for = turn++, next += group_keys) {
      block_count = as_if_changed(block_count);
      arriving->template place<Mixes>(conveyor.advance(load_group(next), words), block_count);
      // The CPU's own prefetcher falls behind on the keys among so many misses.
      if (Prefetch) __builtin_prefetch(next + 16 * group_keys);
      prefetch(*loading);
      answer(found_for, Step::bits(found));
      found = Step::apply(table_, *leaving, group_keys);
      arriving = after(arriving);
      loading = after(loading);
      leaving = after(leaving);
    }
    answer(found_for, Step::bits(found));
    return turns;
  }

  HWY_INLINE void drain(std::size_t group, std::size_t keys) {
    BLOCKBLOOM_NO_UNROLL
    for (; group * group_keys < keys; ++group) {
      const std::size_t count = std::min(group_keys, keys - group * group_keys);
      const auto found = Step::apply(table_, ring_[group % ring_size], count);
      answer(group, Step::bits(found) & ((1U << count) - 1));
    }
  }

  const Table table_;  // a copy, which the compiler knows that no store changes
  std::uint8_t* bitmap_;
  Ring& ring_;
  std::size_t hits_ = 0;
};

template <class Step>
std::size_t run_batch(const Table& table, const Words& words, std::uint8_t* bitmap) {
  return table.block_count * Step::bytes_a_block > max_cached_bytes
             ? Pipeline<Step, true>::run(table, words, bitmap)
             : Pipeline<Step, false>::run(table, words, bitmap);
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
