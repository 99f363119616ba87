#include <map>
#include <set>

#include "blockbloom/counting_filter.h"
#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

class Counting : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(Counting);

// Counters as the header describes them, one key at a time.
struct PlainCounters {
  Plan shape;
  std::map<std::uint64_t, int> counts{};

  int& at(std::uint64_t key, unsigned word) {
    return counts[reference_layout(shape).bit_of(reference::hash(key, 0), shape.blocks, word)];
  }
  bool change(std::uint64_t key, int by) {
    for (unsigned word = 0; word < shape.k; ++word) {
      if (at(key, word) + by < 0) return false;
    }
    for (unsigned word = 0; word < shape.k; ++word) at(key, word) += at(key, word) == 15 ? 0 : by;
    return true;
  }
  [[nodiscard]] Bytes planes() const {
    Bytes bytes(4 * shape.size_bytes());
    for (const auto& [place, count] : counts) {
      for (unsigned plane = 0; plane < 4; ++plane) {
        bytes[place / 512 * 256 + plane * 64 + place % 512 / 8] |=
            static_cast<std::uint8_t>((count >> plane & 1) << place % 8);
      }
    }
    return bytes;
  }
};

TEST_P(Counting, MatchesPlainCountersThroughSaturationAndFalseRemovals) {
  for (const Plan& shape : shapes_of({3, 8009})) {
    CountingFilter filter(shape);
    PlainCounters expected{shape};
    for (std::size_t length = 0; length <= 300; length += 1 + length / 8) {
      Numbers keys = random_numbers(length, length);
      for (std::uint64_t& key : keys) key %= 400;
      filter.insert(keys);
      for (const std::uint64_t key : keys) expected.change(key, 1);

      for (std::uint64_t& key : keys) key = key * 3 / 2;
      const Bytes gone =
          bitmap_where(length, [&](std::size_t i) { return expected.change(keys[i], -1); });
      Bytes removed(gone.size(), 0xFF);
      EXPECT_EQ(filter.remove(keys, removed), rows_in(gone).size());
      ASSERT_TRUE(removed == gone) << length;
    }
    EXPECT_TRUE(to_bytes(filter.counter_bytes()) == expected.planes());
    EXPECT_TRUE(filter == CountingFilter::from_counters(filter.counter_bytes(), shape));
  }
}

TEST_P(Counting, HoldsWhatAMultisetHolds) {
  const Plan shape = plan(2000, 0.01);
  CountingFilter filter(shape);
  std::multiset<std::uint64_t> held;
  for (const std::uint64_t random : random_numbers(6000, 1)) {
    const std::uint64_t key = random % 1500;
    if (const auto found = held.find(key); found != held.end() && random >> 63 != 0) {
      held.erase(found);
      ASSERT_TRUE(filter.remove(key));
    } else {
      held.insert(key);
      filter.insert(key);
    }
    ASSERT_TRUE(!held.contains(key) || filter.may_contain(key));
  }
  const Numbers keys(held.begin(), held.end());
  EXPECT_EQ(rows_in(answers(filter, keys)).size(), keys.size());
  EXPECT_EQ(filter.remove(keys), keys.size());
  // Only saturated counters are left.
  EXPECT_LT(filter.filter().statistics().fill, 0.001);
}

TEST_P(Counting, ASaturatedCounterNeverFalls) {
  for (const std::size_t times : {14U, 15U, 40U}) {
    CountingFilter filter(Plan{});
    const std::vector<std::string_view> keys(times, "key");
    filter.insert(keys);
    EXPECT_EQ(filter.remove(keys), times);
    EXPECT_EQ(filter.may_contain("key"), times >= 15);
  }
}

TEST_P(Counting, HandsOutAPlainFilterAndIgnoresKeysThatItRulesOut) {
  const Numbers keys = random_numbers(100, 2);
  CountingFilter filter(plan(100, 1e-6));
  filter.insert(keys);
  Filter plain(filter.filter().plan());
  plain.insert(keys);
  EXPECT_TRUE(filter.filter() == plain);
  EXPECT_EQ(filter.size_bytes(), 5 * plain.size_bytes());

  const CountingFilter before = filter;
  const Bytes none_valid(13);
  EXPECT_FALSE(filter.remove("stranger"));
  EXPECT_EQ(filter.remove(random_numbers(100, 3)), 0);
  EXPECT_EQ(filter.remove(Keys(keys).with_validity(none_valid.data())), 0);
  EXPECT_THROW(filter.remove(keys, {}), InvalidArgument);
  EXPECT_TRUE(filter == before);
  filter.clear();
  EXPECT_TRUE(filter == CountingFilter(plain.plan()));
  EXPECT_THROW(CountingFilter::from_counters(plain.bytes(), plain.plan()), InvalidArgument);
}

}  // namespace
}  // namespace blockbloom::test
