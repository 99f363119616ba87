// The one batch loop. It hashes keys a vector at a time into a small ring, prefetches their
// sectors, and hands them to a step (probe, insert...) once those have had time to arrive.

#include <algorithm>

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

// Mixes several groups at once, each at a different stage, so that no instruction waits for its
// neighbour. Mixing four groups in step is 15% slower on AVX-512. Other targets lack the registers
// for more stages.
template <class Hash, bool Mixes>
struct Conveyor {
  static constexpr std::size_t stages = !Mixes ? 0 : lanes64 == 8 ? 4 : lanes64 == 4 ? 2 : 1;
  std::array<GroupVectors, stages> in_flight;

  // Takes a group, and returns the hashes of the one that was put in `stages` calls ago.
  HWY_INLINE GroupHashes advance(const GroupVectors& v, const Words& words) {
    if constexpr (Mixes) {
      const GroupVectors done = in_flight.back();
      BLOCKBLOOM_UNROLL
      for (std::size_t i = 1; i <= stages; ++i) {
        const std::size_t stage = stages - i;
        in_flight[stage] = mix<Hash, mix_steps / stages>(stage == 0 ? v : in_flight[stage - 1],
                                                         words, stage * mix_steps / stages);
      }
      return Hash::finish(done);
    } else {
      return ready_hashes(v);
    }
  }
};

// Hashes and places the groups from `first` up to `end`, one at a time, in a ring of mask + 1.
template <class L>
HWY_NOINLINE void locate(const Words& batch, std::size_t bytes, std::size_t first, std::size_t end,
                         typename L::Group* ring, std::size_t mask) {
  using Hash = typename L::Hash;
  const Words words = batch;
  const V64 range = splat(L::range(bytes));
  BLOCKBLOOM_NO_UNROLL
  for (std::size_t group = first; group < end; ++group) {
    const GroupVectors v = load_group(words, group);
    if (words.holds == Holds::hashes) {
      ring[group & mask].place(ready_hashes(v), range);
    } else {
      ring[group & mask].place(Hash::finish(mix<Hash>(v, words)), range);
    }
  }
}

// A Step has:
//   Layout, and `answers`: whether it gives a bit per key
//   apply(table, group, count): acts on the first `count` keys. The rest of the group repeats the
//       last key, so a step that can bear repeats ignores `count`.
//   bits(what apply returned): the keys' bits
//   prefetch(table, offset, how)
template <class Step, bool Prefetches>
class Pipeline {
 public:
  static HWY_NOINLINE std::size_t run(const Table& table, const Words& words,
                                      std::uint8_t* bitmap) {
    Ring ring;
    Pipeline pipeline(table, bitmap, ring);
    const std::size_t groups = (words.count + group_keys - 1) / group_keys;
    std::size_t located = std::min(groups, ring_size);
    locate<L>(words, table.bytes, 0, located, ring.data(), ring_size - 1);
    std::size_t prefetched = std::min<std::size_t>(located, table.prefetch.groups_ahead);
    pipeline.prefetch(0, prefetched);
    std::size_t applied = 0;
    if (groups > ring_size + Conveyor<Hash, true>::stages + 1) {
      applied = words.holds == Holds::hashes ? pipeline.stream<false>(words)
                                             : pipeline.stream<true>(words);
      located += applied;
      prefetched += applied;
    }
    pipeline.prefetch(prefetched, located);
    if (located < groups) {
      // Makes space in the ring for those that were on the conveyor, and for a partial group.
      pipeline.drain(applied, (groups - ring_size) * group_keys);
      applied = groups - ring_size;
      locate<L>(words, table.bytes, located, groups, ring.data(), ring_size - 1);
      pipeline.prefetch(located, groups);
    }
    pipeline.drain(applied, words.count);
    return pipeline.hits_;
  }

 private:
  using L = typename Step::Layout;
  using Hash = typename L::Hash;
  using Group = typename L::Group;
  // A group waits in the ring for this many turns, and is prefetched on the way. Reading offsets
  // from a vector that has only just been stored stalls: with no gap, prefetching is 25% slower in
  // cache, and with 3 groups, 4%.
  static constexpr std::size_t ring_size = Prefetches ? 16 : 8;
  static_assert(!Prefetches || ring_size > max_groups_ahead + 3);
  using Ring = std::array<Group, ring_size>;

  HWY_INLINE Pipeline(const Table& table, std::uint8_t* bitmap, Ring& ring)
      : table_(table), bitmap_(bitmap), ring_(ring) {}

  HWY_INLINE Group* after(Group* group) {
    return group == &ring_.back() ? ring_.data() : group + 1;
  }

  template <bool IntoL1>
  HWY_INLINE void prefetch_into(const Group& group) {
    BLOCKBLOOM_UNROLL_KEYS
    for (std::size_t key = 0; key < group_keys; ++key) {
      Step::prefetch(table_, group.offset(key), Prefetch{.into_l1 = IntoL1});
    }
  }

  HWY_INLINE void prefetch(const Group& group) {
    if constexpr (Prefetches) {
      table_.prefetch.into_l1 ? prefetch_into<true>(group) : prefetch_into<false>(group);
    }
  }

  HWY_INLINE void prefetch(std::size_t first, std::size_t end) {
    BLOCKBLOOM_NO_UNROLL
    for (std::size_t group = first; group < end; ++group) prefetch(ring_[group % ring_size]);
  }

  HWY_INLINE void answer(std::size_t group, unsigned bits) {
    if constexpr (Step::answers) bitmap_[group] = static_cast<std::uint8_t>(bits);
  }

  // Counts the answers of the first groups, eight at a time. NEON takes four instructions to count
  // the bits of anything.
  HWY_INLINE void count_hits(std::size_t groups) {
    if constexpr (Step::answers) {
      std::size_t group = 0;
      for (; group + 8 <= groups; group += 8) {
        hits_ += hwy::PopCount(read<std::uint64_t>(bitmap_ + group));
      }
      BLOCKBLOOM_NO_UNROLL
      for (; group < groups; ++group) hits_ += hwy::PopCount(bitmap_[group]);
    }
  }

  // The steady state, with the ring full: one group leaves it, and a new one takes its place.
  // Returns how many were applied.
  template <bool Mixes>
  HWY_INLINE std::size_t stream(const Words words) {
    Conveyor<Hash, Mixes> conveyor{};
    const std::uint64_t* next = words.data + ring_size * group_keys;
    BLOCKBLOOM_UNROLL
    for (std::size_t i = 0; i != conveyor.stages; ++i, next += group_keys) {
      conveyor.advance(load_group(next), words);
    }
    V64 range = splat(L::range(table_.bytes));
    Group* loading = &ring_[table_.prefetch.groups_ahead];
    Group* slot = ring_.data();
    // A group's answer is read a turn late, when it is ready: 5% faster. The first turn gives the
    // first group no hits, and the second corrects it.
    decltype(Step::apply(table_, *slot, 0)) found{};
    std::size_t found_for = 0;
    // The CPU's own prefetcher falls behind on the keys among the filter's misses: a long batch
    // takes twice the time from a filter in L2. From a cache, 512 ahead is 12% slower than 256.
    const std::size_t keys_ahead = words.count > (1 << 19) ? 512 : 256;
    const std::size_t turns = words.count / group_keys - conveyor.stages - ring_size;
    BLOCKBLOOM_NO_UNROLL
    for (std::size_t turn = 0; turn < turns; found_for = turn++, next += group_keys) {
      __builtin_prefetch(next + keys_ahead);
      prefetch(*loading);
      answer(found_for, Step::bits(found));
      found = Step::apply(table_, *slot, group_keys);
      range = as_if_changed(range);
      slot->place(conveyor.advance(load_group(next), words), range);
      loading = after(loading);
      slot = after(slot);
    }
    answer(found_for, Step::bits(found));
    count_hits(turns);
    return turns;
  }

  HWY_INLINE void drain(std::size_t group, std::size_t keys) {
    BLOCKBLOOM_NO_UNROLL
    for (; group * group_keys < keys; ++group) {
      const std::size_t count = std::min(group_keys, keys - group * group_keys);
      const auto found = Step::apply(table_, ring_[group % ring_size], count);
      const unsigned bits = Step::bits(found) & ((1U << count) - 1);
      answer(group, bits);
      hits_ += hwy::PopCount(bits);
    }
  }

  const Table table_;  // a copy, which the compiler knows that no store changes
  std::uint8_t* bitmap_;
  Ring& ring_;
  std::size_t hits_ = 0;
};

template <class Step>
std::size_t run_batch(const Table& table, const Words& words, std::uint8_t* bitmap) {
  return table.prefetch.groups_ahead != 0 ? Pipeline<Step, true>::run(table, words, bitmap)
                                          : Pipeline<Step, false>::run(table, words, bitmap);
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
