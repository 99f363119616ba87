// A textbook filter with one-key calls. It counts its bits in an int, so it stays under 256 MiB.
#include <bloom.h>

#include <cmath>
#include <numbers>
#include <stdexcept>

#include "bench/subjects/designs.h"

namespace blockbloom::bench {
namespace {

class Libbloom final : public Subject {
 public:
  explicit Libbloom(const Shape& shape) {
    const double rate = std::exp(-shape.bits_per_key() * std::numbers::ln2 * std::numbers::ln2);
    if (bloom_init(&filter_, static_cast<int>(shape.load), rate) != 0) {
      throw std::runtime_error("libbloom refused a filter of this shape");
    }
  }
  ~Libbloom() override { bloom_free(&filter_); }

  void insert(const Chunk& chunk, const Call& /*call*/) override {
    for (const std::uint64_t key : chunk.integers) bloom_add(&filter_, &key, sizeof key);
  }
  std::size_t probe(const Chunk& chunk, const Call& /*call*/) override {
    std::size_t hits = 0;
    for (const std::uint64_t key : chunk.integers) {
      if (bloom_check(&filter_, &key, sizeof key) == 1) ++hits;
    }
    return hits;
  }
  void clear() override { bloom_reset(&filter_); }
  [[nodiscard]] std::size_t size_bytes() const override {
    return static_cast<std::size_t>(filter_.bytes);
  }
  [[nodiscard]] double modelled_rate(std::uint64_t /*load*/) const override {
    return filter_.error;
  }

 private:
  bloom filter_{};
};

}  // namespace

std::vector<Design> libbloom_designs() { return {{"libbloom", make_subject<Libbloom>}}; }

}  // namespace blockbloom::bench
