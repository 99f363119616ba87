// However many threads write, the bytes are those of a serial build.

#include <thread>

#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

TEST(Threads, ConcurrentInsertsIntoFewBlocksLoseNoBit) {
  for (const Plan& shape : {Plan{1, 8}, Plan{3, 16}, Plan{33, 8}, Plan{1000, 8}}) {
    for (std::uint64_t round = 0; round < 20; ++round) {
      // Few enough keys that a lost bit is not set again by another.
      const Numbers keys = random_numbers(24 * shape.blocks, round);
      Filter serial(shape);
      Filter shared(shape);
      serial.insert(keys);
      std::vector<std::jthread> threads;
      const std::size_t share = keys.size() / 8;
      for (std::size_t first = 0; first < keys.size(); first += share) {
        threads.emplace_back([&, first] {
          for (int again = 0; again < 10; ++again) {
            shared.insert_concurrently(Keys(keys).slice(first, share));
          }
        });
      }
      threads.clear();
      ASSERT_TRUE(shared == serial);
    }
  }
}

class Parallel : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(Parallel);

TEST_P(Parallel, CallsMatchSerialOnes) {
  const Numbers numbers = random_numbers(150'001, 1);
  std::vector<std::string> strings;
  for (const std::uint64_t number : numbers) strings.push_back(std::to_string(number));
  const Bytes valid = bitmap_where(numbers.size() + 3, [](std::size_t i) { return i % 7 != 0; });
  for (const Keys& keys :
       {Keys(numbers), Keys(strings), Keys(numbers).with_validity(valid.data(), 3)}) {
    for (const Plan& shape : {plan(140'000, 0.01), plan(5'000'000, 1e-5), Plan{2, 8}}) {
      Filter serial(shape);
      serial.insert(keys.slice(0, 140'000));
      const Bytes expected = answers(serial, keys);
      for (const unsigned count : {1U, 2U, 3U, max_threads}) {
        Filter parallel(shape);
        parallel.insert(keys.slice(0, 140'000), Threads{count});
        EXPECT_TRUE(parallel == serial);
        Bytes bitmap(expected.size(), 0xFF);
        EXPECT_EQ(parallel.may_contain(keys, bitmap, Threads{count}), rows_in(expected).size());
        EXPECT_TRUE(bitmap == expected);
      }
    }
  }
}

TEST(Threads, CountsOutOfRangeAreRefused) {
  Filter filter(Plan{});
  const Numbers keys = {1};
  EXPECT_THROW(filter.insert(keys, Threads{0}), InvalidArgument);
  EXPECT_THROW(filter.insert(keys, Threads{max_threads + 1}), InvalidArgument);
  EXPECT_FALSE(filter.may_contain(1));
}

}  // namespace
}  // namespace blockbloom::test
