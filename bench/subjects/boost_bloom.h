// Boost.Bloom, for rebuilt_peers.cpp.
#pragma once

#include <boost/bloom/fast_multiblock32.hpp>
#include <boost/bloom/fast_multiblock64.hpp>
#include <boost/bloom/filter.hpp>

#include "bench/subject.h"
#include "bench/subjects/huge_pages.h"

namespace blockbloom::bench {

// Hands Boost.Bloom a key as a ready hash, which it then does not mix.
struct ReadyHash {
  using is_avalanching = std::true_type;
  std::uint64_t operator()(std::uint64_t hash) const { return hash; }
};

// It only counts its hits, which is less work than the bitmap that blockbloom writes.
template <class K, class Subfilter, class Hasher = boost::hash<K>>
class BoostSubject final : public Subject {
 public:
  explicit BoostSubject(const Shape& shape) : filter_(shape.bytes * 8, &pages_) {}

  [[gnu::flatten]] void insert(const Chunk& chunk, const Call& call) override {
    // As a local, its fields can stay in registers across the stores.
    BoostFilter filter = std::move(filter_);
    if (call.method == Method::single) {
      for (const K& key : keys_of(chunk)) filter.insert(key);
    } else {
      in_batches(keys_of(chunk), call.batch,
                 [&](std::span<const K> keys) { filter.insert(keys.begin(), keys.end()); });
    }
    filter_ = std::move(filter);
  }

  std::size_t probe(const Chunk& chunk, const Call& call) override {
    return call.method == Method::single ? probe_singly(keys_of(chunk))
                                         : probe_in_bulk(keys_of(chunk), call.batch);
  }

  void clear() override { filter_.clear(); }
  [[nodiscard]] std::size_t size_bytes() const override { return filter_.array().size(); }
  std::span<std::byte> writable_bytes() override {
    return std::as_writable_bytes(std::span(filter_.array().data(), size_bytes()));
  }
  [[nodiscard]] double modelled_rate(std::uint64_t load) const override {
    return BoostFilter::fpr_for(load, filter_.capacity());
  }

 private:
  using BoostFilter = boost::bloom::filter<K, 1, Subfilter, 0, Hasher,
                                           std::pmr::polymorphic_allocator<unsigned char>>;

  static std::span<const K> keys_of(const Chunk& chunk) {
    if constexpr (StringKey<K>) {
      return chunk.strings;
    } else {
      return chunk.integers;
    }
  }

  // Flattened: with so many filters in one file, the compiler would stop inlining.
  [[gnu::flatten]] [[nodiscard]] std::size_t probe_singly(std::span<const K> keys) const {
    std::size_t hits = 0;
    for (const K& key : keys) hits += filter_.may_contain(key);
    return hits;
  }

  [[gnu::flatten]] [[nodiscard]] std::size_t probe_in_bulk(std::span<const K> all,
                                                           std::size_t batch) const {
    std::size_t hits = 0;
    in_batches(all, batch, [&](std::span<const K> keys) {
      filter_.may_contain(keys.begin(), keys.end(), [&](const K&, bool hit) { hits += hit; });
    });
    return hits;
  }

  HugePages pages_;
  BoostFilter filter_;
};

template <class Subfilter>
std::unique_ptr<Subject> make_boost(const Shape& shape) {
  if (shape.key_type.format == Keys::Format::string_view) {
    return make_subject<BoostSubject<std::string_view, Subfilter>>(shape);
  }
  return make_subject<BoostSubject<std::uint64_t, Subfilter>>(shape);
}

// A K that is left out runs the same instructions as one of these, on blocks no better aligned.
inline std::vector<Design> boost_designs() {
  using boost::bloom::fast_multiblock32;
  using boost::bloom::fast_multiblock64;
  const std::vector<Call> calls = {{.name = "batch"}, {.name = "single", .method = Method::single}};
  return {{"boost-4x32", make_boost<fast_multiblock32<4>>, calls},
          {"boost-6x32", make_boost<fast_multiblock32<6>>, calls},
          {"boost-8x32", make_boost<fast_multiblock32<8>>, calls},
          {"boost-16x32", make_boost<fast_multiblock32<16>>, calls},
          {"boost-4x64", make_boost<fast_multiblock64<4>>, calls},
          {"boost-8x64", make_boost<fast_multiblock64<8>>, calls},
          {"boost-8x32-ready",
           make_subject<BoostSubject<std::uint64_t, fast_multiblock32<8>, ReadyHash>>, calls}};
}

}  // namespace blockbloom::bench
