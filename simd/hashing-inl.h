// Hashes batches of integers without touching a filter.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

inline void hash_integers(const Words& words, std::uint64_t* hashes) {
  const Words keys = words;  // a copy, which the stores below cannot change
  const std::size_t whole_groups = keys.count / group_keys;
  for (std::size_t group = 0; group * group_keys < keys.count; ++group) {
    const bool whole = group < whole_groups;
    const GroupVectors v = mix<Blocked<8>>(load_group(keys, group), keys);
    std::uint64_t last_group[group_keys];
    std::uint64_t* to = whole ? hashes + group * group_keys : last_group;
    BLOCKBLOOM_UNROLL
    for (std::size_t i = 0; i < v.size(); ++i) {
      store_bytes(Blocked<8>::finish(v[i]).whole, to + i * lanes64);
    }
    if (!whole) std::copy_n(last_group, keys.count % group_keys, hashes + group * group_keys);
  }
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
