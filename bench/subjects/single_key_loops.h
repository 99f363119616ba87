// Plain loops of our single-key calls, over integers or ready hashes.
#pragma once

#include "bench/key_source.h"

namespace blockbloom::bench {

template <class Use>
[[gnu::always_inline]] inline void for_each_key(const Chunk& chunk, Use use) {
  if (chunk.keys.format() == Keys::Format::hash) {
    for (const std::uint64_t hash : chunk.integers) use(Hash{hash});
  } else {
    for (const std::uint64_t key : chunk.integers) use(key);
  }
}

template <class F>
std::size_t probe_singly(const F& filter, const Chunk& chunk) {
  std::size_t hits = 0;
  for_each_key(chunk, [&](auto key) { hits += filter.may_contain(key); });
  return hits;
}

template <class F>
void insert_singly(F& filter, const Chunk& chunk) {
  for_each_key(chunk, [&](auto key) { filter.insert(key); });
}

}  // namespace blockbloom::bench
