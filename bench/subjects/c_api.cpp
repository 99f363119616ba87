// A filter of 8x64, through the C API.
#include <stdexcept>

#include "bench/subjects/designs.h"
#include "blockbloom/c.h"

namespace blockbloom::bench {
namespace {

void require_ok(blockbloom_status status) {
  if (status != BLOCKBLOOM_OK) throw std::runtime_error(blockbloom_last_error());
}

blockbloom_keys c_keys(std::span<const std::uint64_t> keys) {
  return {BLOCKBLOOM_UINT64, keys.data(), keys.size(), nullptr, 0, nullptr, 0};
}

class ThroughC final : public Subject {
 public:
  explicit ThroughC(const Shape& shape) : plan_{shape.bytes / BLOCKBLOOM_BLOCK_BYTES, 8, 0, 0, 0} {
    require_ok(blockbloom_create(&plan_, nullptr, &filter_));
  }
  ~ThroughC() override { blockbloom_destroy(filter_); }

  void insert(const Chunk& chunk, const Call& call) override {
    in_batches(chunk.integers, call.batch, [&](auto batch) {
      const blockbloom_keys keys = c_keys(batch);
      require_ok(blockbloom_insert(filter_, &keys));
    });
  }
  std::size_t probe(const Chunk& chunk, const Call& call) override {
    bitmap_.resize((chunk.keys.size() + 7) / 8);
    rows_.resize(chunk.keys.size());
    std::size_t all_hits = 0;
    in_batches(chunk.integers, call.batch, [&](auto batch) {
      const blockbloom_keys keys = c_keys(batch);
      std::size_t hits = 0;
      require_ok(
          call.method == Method::select
              ? blockbloom_select(filter_, &keys, rows_.data(), rows_.size(), &hits)
              : blockbloom_may_contain(filter_, &keys, bitmap_.data(), bitmap_.size(), &hits));
      all_hits += hits;
    });
    return all_hits;
  }
  void clear() override { require_ok(blockbloom_clear(filter_)); }
  [[nodiscard]] std::size_t size_bytes() const override {
    return plan_.blocks * BLOCKBLOOM_BLOCK_BYTES;
  }
  [[nodiscard]] double modelled_rate(std::uint64_t load) const override {
    double rate = 0;
    require_ok(blockbloom_rate_at(&plan_, load, &rate));
    return rate;
  }

 private:
  blockbloom_plan plan_;
  blockbloom_filter* filter_ = nullptr;
  std::vector<std::uint8_t> bitmap_;
  std::vector<std::uint32_t> rows_;
};

}  // namespace

Design c_api_design() { return {"c-api", make_subject<ThroughC>}; }

}  // namespace blockbloom::bench
