// Hashes batches of keys without touching a filter.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

inline void hash_integers(const Words& words, std::uint64_t* hashes) {
  const Words source = words;  // a copy, which the stores below cannot change
  Vectors<4> v;
  constexpr std::size_t stride = v.size() * lanes64;
  const auto hash_stride = [&](const std::uint64_t* from, std::uint64_t* to)
                               BLOCKBLOOM_INLINE_LAMBDA {
                                 for (std::size_t i = 0; i < v.size(); ++i)
                                   v[i] = load_bytes(D64(), from + i * lanes64);
                                 Blocked<8>::hash(source, v);
                                 for (std::size_t i = 0; i < v.size(); ++i)
                                   store_bytes(v[i], to + i * lanes64);
                               };
  std::size_t done = 0;
  for (; done + stride <= source.count; done += stride)
    hash_stride(source.data + done, hashes + done);
  if (done == source.count) return;
  std::uint64_t padded[stride] = {};
  const std::size_t rest = (source.count - done) * sizeof(std::uint64_t);
  std::memcpy(padded, source.data + done, rest);
  hash_stride(padded, padded);
  std::memcpy(hashes + done, padded, rest);
}

inline void hash_strings(std::span<const std::string_view> strings, std::uint64_t seed,
                         std::uint64_t* hashes, const Table* prefetch) {
  for (std::size_t i = 0; i < strings.size(); ++i) {
    hashes[i] = XXH3_64bits_withSeed(strings[i].data(), strings[i].size(), seed);
    if (prefetch != nullptr) {
      __builtin_prefetch(prefetch->blocks + scale(hashes[i], prefetch->block_count) * 64);
    }
  }
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
