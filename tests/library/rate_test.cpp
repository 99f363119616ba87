// The rate promised is the rate measured.

#include <cmath>
#include <functional>

#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

double bits_a_key(const Plan& shape) {
  return 8.0 * static_cast<double>(shape.size_bytes()) / static_cast<double>(shape.keys);
}

TEST(Planning, StaysWithinItsBitsAKey) {
  for (std::uint64_t keys = 1'000'000; keys < 50'000'000'000; keys += keys / 7) {
    EXPECT_LE(bits_a_key(plan(keys, 1e-2)), 10.3) << keys;
    EXPECT_LE(bits_a_key(plan(keys, 1e-3)), 16.0) << keys;
    EXPECT_LE(bits_a_key(plan(keys, 1e-4)), 23.8) << keys;
    EXPECT_LE(bits_a_key(plan(keys, 1e-5)), 31.0) << keys;
  }
  EXPECT_LE(plan(100'000'000, 1e-4).size_bytes(), 300'000'000);
  EXPECT_EQ(plan(1'000'000, 1e-3).k, 8);
  EXPECT_EQ(plan(1'000'000, 1e-4).k, 16);
}

TEST(Planning, WorksBothWays) {
  for (const double rate : {0.999, 0.5, 1e-2, 1e-4, 1e-6, min_rate}) {
    for (const std::uint64_t keys : {1ULL, 50ULL, 12345ULL, 10'000'000'000ULL}) {
      const Plan shape = plan(keys, rate);
      EXPECT_LT(shape.rate_at(keys), rate);
      EXPECT_GE(shape.capacity_at(rate), keys);
      EXPECT_GT(shape.promise_at(shape.capacity_at(rate) + 1), rate);
      const Plan same_size = plan_for_memory(keys, shape.size_bytes() + 63);
      EXPECT_EQ(same_size.blocks, shape.blocks);
      EXPECT_LE(same_size.rate, rate);
      EXPECT_TRUE(std::has_single_bit(plan(keys, rate, Rounding::power_of_two).blocks));
    }
  }
  EXPECT_EQ(plan(1'000'000, 0.01).blocks % 128, 0);
  EXPECT_EQ(plan_for_memory(1, 1000, Rounding::power_of_two).blocks, 8);
}

TEST(Planning, RatesRiseFromZeroToOne) {
  for (const unsigned k : {8U, 16U}) {
    const Plan shape{1000, k};
    EXPECT_EQ(shape.rate_at(0), 0);
    for (std::uint64_t load = 1; load < 800'000; load += load / 50 + 1) {
      ASSERT_LE(shape.rate_at(load - 1), shape.rate_at(load) + 1e-12) << load;
    }
    EXPECT_EQ(shape.rate_at(UINT64_MAX), 1);
  }
}

TEST(Planning, RefusesWhatItCannotDo) {
  for (const double rate : {0.0, 1.0, 2.0, -0.1, 0.99 * min_rate, std::nan(""), HUGE_VAL}) {
    EXPECT_THROW((void)plan(1000, rate), InvalidArgument) << rate;
  }
  EXPECT_THROW((void)plan(1'000'000'000'000'000'000, 0.01), InvalidArgument);
  EXPECT_THROW((void)plan(UINT64_MAX, 0.5), InvalidArgument);
  const std::uint64_t most = Plan{max_blocks, 8}.capacity_at(0.01);
  EXPECT_EQ(plan(most, 0.01).blocks, max_blocks);
  EXPECT_THROW((void)plan(most + 1000, 0.01), InvalidArgument);
  EXPECT_THROW((void)plan(most, 0.01, Rounding::power_of_two), InvalidArgument);

  EXPECT_EQ(plan_for_memory(1, 64).blocks, 1);
  EXPECT_THROW((void)plan_for_memory(1, 63), InvalidArgument);
  EXPECT_GT(plan_for_memory(1, std::uint64_t{256} << 30).blocks, max_blocks / 100 * 99);
  EXPECT_THROW((void)plan_for_memory(1, (std::uint64_t{256} << 30) + 1), InvalidArgument);
  EXPECT_THROW((void)Plan{}.capacity_at(1), InvalidArgument);
}

// Distinct numbers give distinct keys.
using Pattern = std::uint64_t (*)(std::uint64_t);

const std::pair<const char*, Pattern> patterns[] = {
    {"random", [](std::uint64_t i) { return Hasher(0xABCDEF)(i).value; }},
    {"sequential", [](std::uint64_t i) { return i; }},
    {"phone numbers", [](std::uint64_t i) { return 8613000000000 + 7 * i; }},
    {"thousands", [](std::uint64_t i) { return 1000 * i; }},
    {"pages", [](std::uint64_t i) { return 0x7F0000000000 + (i << 12); }},
    {"high half", [](std::uint64_t i) { return i << 32; }},
    {"top bits", [](std::uint64_t i) { return i << 38; }},
    {"equal halves", [](std::uint64_t i) { return i << 32 | i; }},
    {"two fields", [](std::uint64_t i) { return (i % 1024) << 44 | i / 1024; }},
    {"doubles",
     [](std::uint64_t i) { return std::bit_cast<std::uint64_t>(static_cast<double>(i)); }},
};

// Inserts the pattern's first keys, and counts the hits among the `strangers` that follow.
template <class Make>
double false_hits(Filter& filter, std::uint64_t keys, std::uint64_t strangers, Make make) {
  const auto batch = [&](std::uint64_t first, std::uint64_t end) {
    std::vector<std::decay_t<decltype(make(first))>> made;
    made.reserve(4096);
    for (std::uint64_t i = first; i < std::min(end, first + 4096); ++i) made.push_back(make(i));
    return made;
  };
  for (std::uint64_t i = 0; i < keys; i += 4096) filter.insert(batch(i, keys));
  std::size_t found = 0;
  for (std::uint64_t i = 0; i < keys; i += 4096) found += count_hits(filter, batch(i, keys));
  EXPECT_EQ(found, keys);
  std::size_t hits = 0;
  for (std::uint64_t i = keys; i < keys + strangers; i += 4096) {
    hits += count_hits(filter, batch(i, keys + strangers));
  }
  return static_cast<double>(hits);
}

template <class Make>
void expect_the_models_rate(double rate, std::uint64_t keys, std::uint64_t strangers, Make make) {
  const Plan shape = plan(keys, rate);
  Filter filter(shape);
  const double hits = false_hits(filter, keys, strangers, make);
  const auto probes = static_cast<double>(strangers);
  const double expected = shape.rate_at(keys) * probes;
  const double sampling_error = 3.5 * std::sqrt(expected);
  EXPECT_NEAR(hits, expected, 0.03 * expected + sampling_error);
  EXPECT_LE(hits, rate * probes + sampling_error);
  EXPECT_LE(filter.statistics().rate, rate);
}

TEST(Rate, IsTheModelsWhateverTheKeysShape) {
  for (const auto& [name, pattern] : patterns) {
    SCOPED_TRACE(name);
    expect_the_models_rate(1e-2, 200'000, 1'000'000, pattern);
    expect_the_models_rate(1e-4, 200'000, 3'000'000, pattern);
  }
  const std::string prefix(70, 'p');
  expect_the_models_rate(1e-2, 100'000, 300'000,
                         [&](std::uint64_t i) { return prefix + std::to_string(i); });
}

TEST(Rate, KeepsItsPromiseInFiltersOfFewBlocks) {
  for (const std::uint64_t blocks : {1U, 2U, 3U, 16U, 61U, 1024U}) {
    const Plan shape{blocks, 8};
    const std::uint64_t keys = shape.capacity_at(0.01);
    int over = 0;
    for (std::uint64_t seed = 0; seed < 20; ++seed) {
      Filter filter(shape, KeyScheme{seed});
      const double hits = false_hits(filter, keys, 20'000, std::identity());
      const double expected = filter.statistics().rate * 20'000;
      EXPECT_NEAR(hits, expected, 4.5 * std::sqrt(expected) + 1);
      over += filter.statistics().rate > 0.01 ? 1 : 0;
    }
    EXPECT_LE(over, 1) << blocks;
  }
}

TEST(Rate, KeepsItsPromiseWhereOneFullBlockWouldBreakIt) {
  const Plan shape = plan(1000, 1e-6);
  const Numbers keys = random_numbers(shape.capacity_at(1e-6), 1);
  int over = 0;
  for (std::uint64_t seed = 0; seed < 2000; ++seed) {
    Filter filter(shape, KeyScheme{seed});
    filter.insert(keys);
    over += filter.statistics().rate > 1e-6 ? 1 : 0;
  }
  EXPECT_LE(over, 1);
}

// Enough probes that sampling error is about 1%. The long tests run it.
TEST(Rate, DISABLED_IsTheModelsOnLargeFiltersAndLowRates) {
  for (const auto& [name, pattern] : patterns) {
    SCOPED_TRACE(name);
    expect_the_models_rate(1e-2, 20'000'000, 40'000'000, pattern);
    expect_the_models_rate(1e-3, 20'000'000, 40'000'000, pattern);
    expect_the_models_rate(1e-4, 3'000'000, 60'000'000, pattern);
  }
  expect_the_models_rate(1e-6, 3'000'000, 3'000'000'000, std::identity());
}

}  // namespace
}  // namespace blockbloom::test
