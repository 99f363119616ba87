// The simplest fast filter: four bits in one 64-bit word, the layout of DuckDB's join filter. It
// takes 12.7 bits per key at 1%. These are plain loops, which Clang vectorises.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <span>

namespace blockbloom::bench::one_word {

inline std::uint64_t hash(std::uint64_t key) {
  constexpr std::uint64_t multiplier = 0xD6E8FEB86659FD93;
  key = (key ^ key >> 32) * multiplier;
  key = (key ^ key >> 32) * multiplier;
  return key ^ key >> 32;
}

inline std::uint64_t word_of(std::uint64_t hash, std::size_t words) {
  return (hash >> 32) * static_cast<std::uint32_t>(words) >> 32;
}

inline std::uint64_t bits_of(std::uint64_t hash) {
  const auto bit = [hash](int byte) { return std::uint64_t{1} << (hash >> 8 * byte & 63); };
  return bit(0) | bit(1) | bit(2) | bit(3);
}

// Only counts its hits, which is less work than writing a bitmap.
inline std::size_t probe(std::span<const std::uint64_t> words,
                         std::span<const std::uint64_t> keys) {
  std::size_t hits = 0;
  for (const std::uint64_t key : keys) {
    const std::uint64_t h = hash(key);
    hits += (words[word_of(h, words.size())] & bits_of(h)) == bits_of(h) ? 1U : 0U;
  }
  return hits;
}

inline void insert(std::span<std::uint64_t> words, std::span<const std::uint64_t> keys) {
  for (const std::uint64_t key : keys)
    words[word_of(hash(key), words.size())] |= bits_of(hash(key));
}

// Two keys may share a word, so insert() cannot be vectorised. Its hashing can, in a pass of its
// own: up to four times as fast.
inline void insert_in_two_passes(std::span<std::uint64_t> words,
                                 std::span<const std::uint64_t> keys) {
  constexpr std::size_t run = 64;
  for (; keys.size() >= run; keys = keys.subspan(run)) {
    std::array<std::uint64_t, run> places;
    std::array<std::uint64_t, run> bits;
    for (std::size_t i = 0; i < run; ++i) {
      places[i] = word_of(hash(keys[i]), words.size());
      bits[i] = bits_of(hash(keys[i]));
    }
    for (std::size_t i = 0; i < run; ++i) words[places[i]] |= bits[i];
  }
  insert(words, keys);
}

}  // namespace blockbloom::bench::one_word
