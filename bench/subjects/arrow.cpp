// Arrow's two filters. Their sizes must be powers of two.
#include <arrow/acero/bloom_filter.h>
#include <arrow/util/bitmap_ops.h>
#include <arrow/util/cpu_info.h>
#include <parquet/bloom_filter.h>
#include <parquet/exception.h>

#include <array>

#include "bench/subjects/designs.h"
#include "bench/subjects/huge_pages.h"

namespace blockbloom::bench {
namespace {

class HugePagePool final : public arrow::ProxyMemoryPool {
 public:
  HugePagePool() : ProxyMemoryPool(arrow::system_memory_pool()) {}

  arrow::Status Allocate(std::int64_t size, std::int64_t /*alignment*/,
                         std::uint8_t** out) override {
    *out = static_cast<std::uint8_t*>(pages_.allocate(static_cast<std::size_t>(size)));
    return arrow::Status::OK();
  }
  void Free(std::uint8_t* buffer, std::int64_t size, std::int64_t /*alignment*/) override {
    pages_.deallocate(buffer, static_cast<std::size_t>(size));
  }

 private:
  HugePages pages_;
};

// It has no hash function, so it takes the keys as ready hashes.
class Acero final : public Subject {
 public:
  explicit Acero(const Shape& shape) : bytes_(shape.bytes) { clear(); }

  void insert(const Chunk& chunk, const Call& /*call*/) override {
    PARQUET_THROW_NOT_OK(
        builder_.PushNextBatch(0, std::ssize(chunk.integers), chunk.integers.data()));
  }
  std::size_t probe(const Chunk& chunk, const Call& call) override {
    const std::int64_t rows = std::ssize(chunk.integers);
    bitmap_.resize(chunk.integers.size() / 8 + 8);
    filter_.Find(cpu_flags_, rows, chunk.integers.data(), bitmap_.data(), call.prefetch_ahead != 0);
    return static_cast<std::size_t>(arrow::internal::CountSetBits(bitmap_.data(), 0, rows));
  }
  void clear() override {
    // It allots a byte for each row that it is told to expect.
    const auto rows = static_cast<std::int64_t>(bytes_);
    PARQUET_THROW_NOT_OK(builder_.Begin(1, cpu_flags_, &pool_, rows, 1, &filter_));
  }
  [[nodiscard]] std::size_t size_bytes() const override {
    return sizeof(std::uint64_t) << filter_.log_num_blocks();
  }

 private:
  std::size_t bytes_;
  std::int64_t cpu_flags_ = arrow::internal::CpuInfo::GetInstance()->hardware_flags();
  HugePagePool pool_;
  arrow::acero::BlockedBloomFilter filter_;
  arrow::acero::BloomFilterBuilder_SingleThreaded builder_;
  std::vector<std::uint8_t> bitmap_;
};

// It has batch calls to hash and to insert, but none to probe.
class Libparquet final : public Subject {
 public:
  explicit Libparquet(const Shape& shape) : bytes_(shape.bytes) { clear(); }

  void insert(const Chunk& chunk, const Call& /*call*/) override {
    hash(chunk, [&](std::span<const std::uint64_t> hashes) {
      filter_.InsertHashes(hashes.data(), static_cast<int>(hashes.size()));
    });
  }
  std::size_t probe(const Chunk& chunk, const Call& /*call*/) override {
    std::size_t hits = 0;
    hash(chunk, [&](std::span<const std::uint64_t> hashes) {
      for (const std::uint64_t hash : hashes) hits += filter_.FindHash(hash);
    });
    return hits;
  }
  void clear() override { filter_.Init(static_cast<std::uint32_t>(bytes_)); }
  [[nodiscard]] std::size_t size_bytes() const override { return filter_.GetBitsetSize(); }

 private:
  template <class Consume>
  void hash(const Chunk& chunk, Consume consume) const {
    if (chunk.keys.format() == Keys::Format::hash) return consume(chunk.integers);
    std::array<std::uint64_t, 1024> hashes{};
    in_batches(chunk.integers, hashes.size(), [&](std::span<const std::uint64_t> keys) {
      filter_.Hashes(reinterpret_cast<const std::int64_t*>(keys.data()),
                     static_cast<int>(keys.size()), hashes.data());
      consume(std::span(hashes).first(keys.size()));
    });
  }

  std::size_t bytes_;
  HugePagePool pool_;
  parquet::BlockSplitBloomFilter filter_{&pool_};
};

}  // namespace

std::vector<Design> acero_designs() {
  return {{"acero", make_subject<Acero>, {Call{}, {.name = "prefetch", .prefetch_ahead = 1}}}};
}

std::vector<Design> libparquet_designs() { return {{"libparquet", make_subject<Libparquet>}}; }

}  // namespace blockbloom::bench
