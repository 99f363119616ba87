// The peers' loops, for estimate.py to compile for arm64. Nothing runs them.
#include <boost/bloom/fast_multiblock32.hpp>
#include <boost/bloom/filter.hpp>
#include <span>

#include "bench/subjects/one_word.h"

namespace blockbloom::bench {

using Integers = std::span<const std::uint64_t>;

template <std::size_t K>
using Boost = boost::bloom::filter<std::uint64_t, 1, boost::bloom::fast_multiblock32<K>>;

template <std::size_t K>
std::size_t boost_probe(const Boost<K>& filter, Integers keys) {
  std::size_t hits = 0;
  for (const std::uint64_t key : keys) hits += filter.may_contain(key);
  return hits;
}

template <std::size_t K>
void boost_insert(Boost<K>& filter, Integers keys) {
  Boost<K> local = std::move(filter);  // so that its fields stay in registers across the stores
  for (const std::uint64_t key : keys) local.insert(key);
  filter = std::move(local);
}

template std::size_t boost_probe<4>(const Boost<4>&, Integers);
template std::size_t boost_probe<8>(const Boost<8>&, Integers);
template void boost_insert<4>(Boost<4>&, Integers);
template void boost_insert<8>(Boost<8>&, Integers);

std::size_t one_word_probe(std::span<const std::uint64_t> words, Integers keys) {
  return one_word::probe(words, keys);
}

void one_word_insert(std::span<std::uint64_t> words, Integers keys) {
  one_word::insert(words, keys);
}

}  // namespace blockbloom::bench
