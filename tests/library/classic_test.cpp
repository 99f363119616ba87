#include <cmath>
#include <numeric>

#include "blockbloom/classic_filter.h"
#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

class Classic : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(Classic);

TEST_P(Classic, BatchesMatchSingleKeysAtAnyShape) {
  const Numbers keys = random_numbers(5001, 1);
  for (const ClassicPlan& shape : {ClassicPlan{1, 1}, ClassicPlan{9973, 3}, ClassicPlan{50001, 64},
                                   ClassicPlan{5'000'011, 7}}) {
    ClassicFilter batched(shape);
    ClassicFilter single(shape);
    batched.insert(std::span(keys).first(2500));
    for (const std::uint64_t key : std::span(keys).first(2500)) single.insert(key);
    EXPECT_TRUE(batched == single);
    EXPECT_EQ(count_hits(batched, std::span(keys).first(2500)), 2500);
    EXPECT_TRUE(answers(batched, keys) == bitmap_where(keys.size(), [&](std::size_t i) {
                  return single.may_contain(keys[i]);
                }));
  }
}

TEST(ClassicRate, IsTheTextbooks) {
  Numbers keys(1'100'000);
  std::iota(keys.begin(), keys.end(), 0);
  for (const double rate : {0.3, 1e-2, 1e-3}) {
    const ClassicPlan shape = classic_plan(100'000, rate);
    const double textbook_bits = -1e5 * std::log(rate) / std::pow(std::log(2), 2);
    EXPECT_NEAR(static_cast<double>(shape.bits), 1.015 * textbook_bits, 0.015 * textbook_bits);
    ClassicFilter filter(shape);
    filter.insert(std::span(keys).first(100'000));
    const auto hits = static_cast<double>(count_hits(filter, std::span(keys).last(1'000'000)));
    const double expected = shape.rate_at(100'000) * 1e6;
    EXPECT_NEAR(hits, expected, 0.02 * expected + 3.5 * std::sqrt(expected));
    EXPECT_LE(filter.statistics().rate, rate);
    EXPECT_NEAR(filter.statistics().estimated_keys, 100'000, 1000);
  }
  EXPECT_LT(classic_plan(1'000'000, 1e-6).size_bytes(), plan(1'000'000, 1e-6).size_bytes() / 4 * 3);
  EXPECT_LT(classic_plan(1000, 1e-15).rate_at(1000), 1e-15);
}

TEST(ClassicFilters, MergeOnlyWithTheirLike) {
  ClassicFilter filter({1000, 3});
  ClassicFilter other = filter;
  other.insert("key");
  EXPECT_FALSE(filter.may_contain("key"));
  filter.merge(other);
  EXPECT_TRUE(filter.may_contain("key"));
  EXPECT_THROW(filter.merge(ClassicFilter({1001, 3})), IncompatibleFilters);
  EXPECT_THROW(filter.merge(ClassicFilter({1000, 4})), IncompatibleFilters);
  EXPECT_THROW(filter.merge(ClassicFilter({1000, 3}, {1})), IncompatibleFilters);
  filter.clear();
  EXPECT_EQ(filter.statistics().estimated_keys, 0);
}

TEST(ClassicFilters, RefuseBadShapes) {
  for (const ClassicPlan& shape : {ClassicPlan{0, 1}, ClassicPlan{max_classic_bits + 1, 1},
                                   ClassicPlan{64, 0}, ClassicPlan{64, max_classic_k + 1}}) {
    EXPECT_THROW(ClassicFilter{shape}, InvalidArgument);
  }
  EXPECT_NO_THROW((ClassicPlan{max_classic_bits, max_classic_k}.validate()));
  for (const double rate : {0.0, 1e-30, 1.0, std::nan("")}) {
    EXPECT_THROW((void)classic_plan(1000, rate), InvalidArgument);
  }
  EXPECT_THROW((void)classic_plan(1'000'000'000'000, 0.01), InvalidArgument);
  EXPECT_EQ(count_hits(ClassicFilter(classic_plan(0, 0.01)), random_numbers(100, 2)), 0);
}

}  // namespace
}  // namespace blockbloom::test
