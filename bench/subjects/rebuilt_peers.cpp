// The module that rebuilt.h describes. It may call only those parts of blockbloom that are inline.
#include <cmath>

#include "bench/subjects/huge_pages.h"
#include "bench/subjects/one_word.h"
#include "bench/subjects/rebuilt.h"
#include "bench/subjects/single_key_loops.h"
#include "blockbloom/filter.h"

#ifdef HAVE_BOOST
#include "bench/subjects/boost_bloom.h"
#endif

namespace blockbloom::bench {
namespace {

class OneWord final : public Subject {
 public:
  explicit OneWord(const Shape& shape) : words_(shape.bytes / sizeof(std::uint64_t), &pages_) {}

  void insert(const Chunk& chunk, const Call& call) override {
    call.method == Method::single ? one_word::insert(words_, chunk.integers)
                                  : one_word::insert_in_two_passes(words_, chunk.integers);
  }
  std::size_t probe(const Chunk& chunk, const Call& /*call*/) override {
    return one_word::probe(words_, chunk.integers);
  }
  void clear() override { std::ranges::fill(words_, 0); }
  [[nodiscard]] std::size_t size_bytes() const override { return std::span(words_).size_bytes(); }
  std::span<std::byte> writable_bytes() override {
    return std::as_writable_bytes(std::span(words_));
  }

  // A word's keys are Poisson-distributed. This takes its bits to be set independently, which is a
  // few percent low.
  [[nodiscard]] double modelled_rate(std::uint64_t load) const override {
    const double mean = static_cast<double>(load) / static_cast<double>(words_.size());
    double share = std::exp(-mean);
    double rate = 0;
    for (int keys = 1; keys < 200; ++keys) {
      share *= mean / keys;
      rate += share * std::pow(1 - std::pow(63.0 / 64, 4 * keys), 4);
    }
    return rate;
  }

 private:
  HugePages pages_;
  std::pmr::vector<std::uint64_t> words_;
};

}  // namespace

void describe_build(Build& build) {
#ifdef HAVE_BOOST
  build.peers = boost_designs();
#endif
  build.peers.push_back({"one-word",
                         make_subject<OneWord>,
                         {{.name = "batch"}, {.name = "plain", .method = Method::single}}});
  build.our_loops = {probe_singly<FilterView>, insert_singly<Filter>};
}

}  // namespace blockbloom::bench
