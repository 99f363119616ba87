// Real sizes: some minutes, 6 GB of memory and 6 GB of disk.

#include "tests/file/support.h"

namespace blockbloom::test {
namespace {

using Scale = InDirectory;

// Sums visit(batch) over `count` consecutive keys.
template <class Visit>
std::uint64_t over_keys(std::uint64_t first, std::uint64_t count, Visit visit) {
  Numbers batch(1 << 20);
  std::uint64_t sum = 0;
  for (std::uint64_t done = 0; done < count; done += batch.size()) {
    batch.resize(std::min<std::uint64_t>(batch.size(), count - done));
    std::iota(batch.begin(), batch.end(), first + done);
    sum += visit(batch);
  }
  return sum;
}

std::uint64_t hits_among(const BatchProber& filter, std::uint64_t first, std::uint64_t count) {
  Bytes bitmap(1 << 17);
  return over_keys(first, count,
                   [&](const Keys& keys) { return filter.may_contain(keys, bitmap, Threads{2}); });
}

double measured_rate(const BatchProber& filter, std::uint64_t strangers) {
  return static_cast<double>(hits_among(filter, 1ULL << 50, strangers)) /
         static_cast<double>(strangers);
}

TEST_F(Scale, AFilterPast4GiBWithMoreThan2To32Keys) {
  constexpr std::uint64_t keys = (1ULL << 32) + 1'000'000;
  const Plan sized = plan(keys, 0.01);
  ASSERT_GT(sized.size_bytes(), 1ULL << 32);
  Statistics built;
  {
    Filter filter(sized);
    over_keys(0, keys, [&](const Keys& batch) {
      filter.insert(batch, Threads{2});
      return batch.size();
    });
    built = filter.statistics();
    save(filter, path);
  }
  EXPECT_NEAR(built.estimated_keys / keys, 1, 0.001);
  EXPECT_NEAR(built.rate / sized.rate_at(keys), 1, 0.003);
  {
    const auto file = FilterFile::map(path, Threads{2});
    EXPECT_EQ(file.filter().plan(), sized);
    EXPECT_EQ(hits_among(file.filter(), 0, keys), keys);
    const double rate = measured_rate(file.filter(), 200'000'000);
    EXPECT_LE(rate, 0.01);
    EXPECT_NEAR(rate / built.rate, 1, 0.005);
  }
  EXPECT_EQ(load<Filter>(path, Threads{2}).statistics().fill, built.fill);
}

TEST_F(Scale, AnIndexPast4GiB) {
  constexpr std::uint64_t keys = 550'000'000;
  IndexBuilder builder(IndexKeys::numbers, {}, {.spill_directory = directory, .threads = {2}});
  over_keys(0, keys, [&](const Keys& batch) {
    builder.add(batch);
    return batch.size();
  });
  EXPECT_EQ(builder.save(path, at_one_percent).keys, keys);
  const auto file = FilterFile::map(path, Threads{2});
  file.verify(Threads{2});
  const Numbers edge = counting_from(keys - 2'000'000, 4'000'000);
  EXPECT_TRUE(exact_answers(file, edge) ==
              bitmap_where(edge.size(), [](std::size_t i) { return i < 2'000'000; }));
}

TEST_F(Scale, AGrowingFilterAcross10000Fold) {
  for (const double rate : {1e-2, 1e-4}) {
    GrowingFilter filter({.rate = rate, .initial_keys = 2048});
    std::uint64_t inserted = 0;
    for (std::uint64_t size = 2048; inserted < 2048 * 10'000; size *= 2) {
      inserted += over_keys(inserted, size - inserted, [&](const Keys& batch) {
        filter.insert(batch);
        return batch.size();
      });
      EXPECT_LT(measured_rate(filter, 5'000'000), rate) << inserted;
    }
    save(filter, path);
    EXPECT_EQ(hits_among(load<GrowingFilter>(path), 0, inserted), inserted);
  }
}

}  // namespace
}  // namespace blockbloom::test
