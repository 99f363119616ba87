#include "blockbloom/hasher.h"

#define XXH_INLINE_ALL
#include <xxhash.h>

#include <cstring>

#include "src/batch.h"

namespace blockbloom {
namespace {

template <bool Prefetch>
[[gnu::always_inline, gnu::flatten]] inline void hash_each(
    std::span<const std::string_view> strings, std::uint64_t seed, std::uint64_t* hashes,
    const simd::Table table) {
  for (std::size_t i = 0; i < strings.size(); ++i) {
    const std::uint64_t hash = XXH3_64bits_withSeed(strings[i].data(), strings[i].size(), seed);
    hashes[i] = hash;
    if (Prefetch) simd::prefetch_line(table.blocks + simd::scale(hash, table.block_count) * 64);
  }
}

}  // namespace

// XXH3 is inlined for the default seed apart, where its secret becomes constants.
[[gnu::flatten]] void hash_strings(std::span<const std::string_view> strings, std::uint64_t seed,
                                   std::uint64_t* hashes, const simd::Table* prefetch) {
  if (seed == default_seed) {
    prefetch != nullptr ? hash_each<true>(strings, default_seed, hashes, *prefetch)
                        : hash_each<false>(strings, default_seed, hashes, {});
  } else {
    prefetch != nullptr ? hash_each<true>(strings, seed, hashes, *prefetch)
                        : hash_each<false>(strings, seed, hashes, {});
  }
}

Hash Hasher::operator()(std::string_view key) const noexcept {
  return {XXH3_64bits_withSeed(key.data(), key.size(), seed_)};
}

void Hasher::operator()(const Keys& keys, std::span<Hash> hashes) const {
  if (hashes.size() < keys.size()) throw_too_short("span of hashes", hashes.size(), keys.size());
  const simd::Kernels& kernels = simd::kernels();
  sum_over_chunks(keys, chunk_rows, [&](const Keys& chunk, std::size_t first) {
    auto* out = reinterpret_cast<std::uint64_t*>(hashes.data() + first);
    const simd::Words words = to_words(chunk, *this, out);
    if (words.holds == simd::Holds::keys) {
      kernels.hash_integers(words, out);
    } else if (words.data != out) {
      std::memcpy(out, words.data, words.count * sizeof(Hash));
    }
    return words.count;
  });
}

}  // namespace blockbloom
