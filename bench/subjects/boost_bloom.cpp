// Compiled once for each instruction set, with BOOST_BUILD and BOOST_DESIGNS naming the result.
#include <boost/bloom/fast_multiblock32.hpp>
#include <boost/bloom/fast_multiblock64.hpp>
#include <boost/bloom/filter.hpp>

#include "bench/subjects/designs.h"
#include "bench/subjects/huge_pages.h"

namespace blockbloom::bench {
namespace {

// It only counts its hits, which is less work than the bitmap that blockbloom writes.
template <class K, class Subfilter>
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
  using BoostFilter = boost::bloom::filter<K, 1, Subfilter, 0, boost::hash<K>,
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
Design design(const std::string& word_bits) {
  return {"boost-" BOOST_BUILD "-" + word_bits + "x" + std::to_string(Subfilter::k),
          [](const Shape& shape) {
            if constexpr (Subfilter::k == 8) {
              if (shape.key_type.format == Keys::Format::string_view) {
                return make_subject<BoostSubject<std::string_view, Subfilter>>(shape);
              }
            }
            return make_subject<BoostSubject<std::uint64_t, Subfilter>>(shape);
          },
          {{.name = "batch"}, {.name = "single", .method = Method::single}}};
}

}  // namespace

// A K that is left out runs the same instructions as one of these, on blocks no better aligned.
std::vector<Design> BOOST_DESIGNS() {
  using boost::bloom::fast_multiblock32;
  using boost::bloom::fast_multiblock64;
  return {design<fast_multiblock32<4>>("32"),  design<fast_multiblock32<6>>("32"),
          design<fast_multiblock32<8>>("32"),  design<fast_multiblock32<12>>("32"),
          design<fast_multiblock32<16>>("32"), design<fast_multiblock64<4>>("64"),
          design<fast_multiblock64<8>>("64"),  design<fast_multiblock64<12>>("64")};
}

}  // namespace blockbloom::bench
