// Whole-filter operations, memory, and what is refused.

#include <cmath>
#include <memory_resource>

#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

static_assert(std::is_constructible_v<FilterView, const Filter&>);
static_assert(!std::is_constructible_v<FilterView, Filter>);
static_assert(!std::is_constructible_v<Keys, std::u8string_view>);
static_assert(std::is_nothrow_move_constructible_v<Filter> &&
              std::is_nothrow_move_assignable_v<Filter>);

class WholeFilter : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(WholeFilter);

Filter filter_of(const Plan& shape, const Keys& keys) {
  Filter filter(shape);
  filter.insert(keys);
  return filter;
}

TEST_P(WholeFilter, UnionIsADirectBuildAndIntersectionKeepsCommonKeys) {
  const Numbers numbers = random_numbers(3000, 1);
  const Keys keys(numbers);
  const Plan shape = plan(3000, 1e-3);
  const Filter first = filter_of(shape, keys.slice(0, 2000));
  const Filter second = filter_of(shape, keys.slice(1000, 2000));
  Filter both = first;
  both.merge(second);
  EXPECT_TRUE(both == filter_of(shape, keys));
  both.merge(both);
  EXPECT_TRUE(both == filter_of(shape, keys));

  Filter common = first;
  common.intersect(second);
  EXPECT_EQ(count_hits(common, keys.slice(1000, 1000)), 1000);
  EXPECT_LT(count_hits(common, keys), 1010);
  common.clear();
  EXPECT_TRUE(common == Filter(shape));
  EXPECT_FALSE(common == first);
}

TEST(Layouts, NeverMix) {
  for (const Plan& ours : shapes_of({4})) {
    for (const Plan& theirs : shapes_of({4})) {
      if (ours == theirs) continue;
      Filter filter(ours);
      const Filter other(theirs);
      EXPECT_THROW(filter.merge(other), IncompatibleFilters);
      EXPECT_THROW(filter.intersect(other), IncompatibleFilters);
      EXPECT_FALSE(filter == other);
    }
  }
}

TEST(Layouts, EachHasOneSpellingAndALimit) {
  for (const Layout layout : all_layouts) {
    EXPECT_EQ(Plan::of(layout, 1).layout(), layout);
    EXPECT_NO_THROW(Plan::of(layout, max_blocks_of(layout)).validate());
    EXPECT_THROW(Plan::of(layout, max_blocks_of(layout) + 1).validate(), InvalidArgument);
  }
  EXPECT_EQ(Plan::of(Layout::k4x32, max_blocks_of(Layout::k4x32)).size_bytes(), 1ULL << 30);
  EXPECT_EQ(Plan::of(Layout::k8x32, max_blocks_of(Layout::k8x32)).size_bytes(), 2ULL << 30);
  EXPECT_EQ((Plan{.k = 8}.layout()), Layout::k8x64);
  EXPECT_THROW((Plan{.k = 4, .half_block = true}.validate()), InvalidArgument);
  EXPECT_THROW((Plan{.k = 16, .half_block = true}.validate()), InvalidArgument);
}

TEST_P(WholeFilter, AFoldIsADirectBuild) {
  const Numbers keys = random_numbers(2000, 2);
  for (const Layout layout : all_layouts) {
    const Filter filter = filter_of(Plan::of(layout, 840), keys);
    for (const std::uint64_t factor : {1U, 2U, 3U, 7U, 8U, 840U}) {
      EXPECT_TRUE(filter.folded(factor) == filter_of(Plan::of(layout, 840 / factor), keys))
          << factor;
    }
    EXPECT_THROW((void)filter.folded(0), InvalidArgument);
    EXPECT_THROW((void)filter.folded(16), InvalidArgument);
  }
}

TEST_P(WholeFilter, StatisticsFollowTheBits) {
  for (const Plan& shape : shapes_of({1501})) {
    const Numbers keys = random_numbers(50000, shape.k);
    Filter filter = filter_of(shape, keys);
    filter.insert(keys);
    const Statistics statistics = filter.statistics();
    int bits_set = 0;
    for (const std::uint8_t byte : to_bytes(filter.bytes())) bits_set += std::popcount(byte);
    EXPECT_DOUBLE_EQ(statistics.fill, bits_set / (1501.0 * 512));
    EXPECT_NEAR(statistics.estimated_keys, 50000, 500);
    const auto hits = static_cast<double>(count_hits(filter, random_numbers(500000, 99)));
    EXPECT_NEAR(statistics.rate * 500000, hits, 4 * std::sqrt(hits));
  }
}

TEST_P(WholeFilter, CountsAreFiniteFromEmptyToFull) {
  Filter filter({100, 8});
  EXPECT_EQ(filter.statistics().estimated_keys, 0);
  EXPECT_EQ(filter.statistics().rate, 0);

  std::ranges::fill(filter.writable_bytes().first(block_bytes), std::byte{0xFF});
  const Statistics one_block = filter.statistics();
  EXPECT_NEAR(one_block.estimated_keys, 64, 1);
  EXPECT_NEAR(one_block.rate, 0.01, 1e-6);

  std::ranges::fill(filter.writable_bytes(), std::byte{0xFF});
  const Statistics full = filter.statistics();
  EXPECT_EQ(full.fill, 1);
  EXPECT_EQ(full.rate, 1);
  EXPECT_GT(full.estimated_keys, 100 * 512);
  EXPECT_TRUE(std::isfinite(full.estimated_keys));
}

TEST(Folding, KeepsThePromisedRateForFewerKeys) {
  const Filter filter(plan(1'000'000, 0.01));
  const Plan half = filter.folded(2).plan();
  EXPECT_EQ(half.rate, 0.01);
  EXPECT_NEAR(static_cast<double>(half.keys), 500'000, 5000);
}

TEST(Folding, ToARateGoesAsFarAsItCan) {
  const Numbers keys = random_numbers(30000, 3);
  const Filter filter = filter_of(plan(5'000'000, 0.01, Rounding::power_of_two), keys);
  const Filter small = filter.folded_to_rate(0.01);
  EXPECT_EQ(count_hits(small, keys), keys.size());
  EXPECT_LE(small.statistics().rate, 0.01);
  EXPECT_GT(small.folded(2).statistics().rate, 0.01);
  EXPECT_TRUE(small.folded_to_rate(1e-6) == small);
  EXPECT_EQ(Filter({1024, 8}).folded_to_rate(0.01).plan().blocks, 1);
  EXPECT_THROW((void)filter.folded_to_rate(0), InvalidArgument);
}

TEST(Merging, RefusesAnyDifferenceAndChangesNothing) {
  Filter target({4, 8}, KeyScheme{1, "int"});
  target.insert(1);
  const Filter before = target;
  for (Filter other : {Filter({5, 8}, KeyScheme{1, "int"}), Filter({4, 16}, KeyScheme{1, "int"}),
                       Filter({4, 8}, KeyScheme{2, "int"}), Filter({4, 8}, KeyScheme{1, "text"})}) {
    other.insert(2);
    EXPECT_THROW(target.merge(other), IncompatibleFilters);
    EXPECT_THROW(target.intersect(other), IncompatibleFilters);
    EXPECT_TRUE(target == before);
  }
}

TEST(Refusals, ZeroKeysMakeAFilterThatMatchesNothing) {
  const Filter filter(plan(0, 0.01));
  EXPECT_EQ(filter.size_bytes(), block_bytes);
  EXPECT_EQ(count_hits(filter, random_numbers(1000, 4)), 0);
}

TEST(Refusals, BadShapesAndSchemes) {
  for (const Plan& shape : {Plan{0, 8}, Plan{max_blocks + 1, 8}, Plan{std::uint64_t{1} << 58, 8},
                            Plan{1, 7}, Plan{1, 8, 1, NAN}}) {
    EXPECT_THROW(Filter{shape}, InvalidArgument);
  }
  EXPECT_NO_THROW(Filter(Plan{}, KeyScheme{0, std::string(max_key_type_bytes, 'x')}));
  EXPECT_THROW(Filter(Plan{}, KeyScheme{0, std::string(max_key_type_bytes + 1, 'x')}),
               InvalidArgument);
  EXPECT_THROW(Filter(Plan{}, KeyScheme{0, "a\n"}), InvalidArgument);
  const std::vector<std::byte> bytes(65);
  EXPECT_THROW(FilterView(bytes, Plan{}), InvalidArgument);
}

TEST(Refusals, ShortOutputsAreLeftUntouched) {
  const Numbers keys = random_numbers(17, 5);
  Filter filter(plan(17, 0.01));
  Bytes bitmap(2, 0xAA);
  Rows rows(16, 7);
  EXPECT_THROW(filter.test_and_insert(keys, bitmap), InvalidArgument);
  EXPECT_EQ(filter.statistics().fill, 0);
  filter.insert(keys);
  EXPECT_THROW(filter.may_contain(keys, bitmap), InvalidArgument);
  EXPECT_THROW(filter.may_contain(keys, bitmap, Threads{2}), InvalidArgument);
  EXPECT_THROW(filter.select(keys, rows), InvalidArgument);
  EXPECT_THROW(filter.select(keys, Rows(17), rows), InvalidArgument);
  EXPECT_THROW(filter.select(keys, Rows{0, 17}, rows), InvalidArgument);
  EXPECT_EQ(bitmap, Bytes(2, 0xAA));
  EXPECT_EQ(rows, Rows(16, 7));
}

TEST(Refusals, MoreRowsThanAnIndexHolds) {
  const Filter filter(Plan{});
  const auto complaint = [&](std::size_t count) -> std::string {
    try {
      filter.select(Keys::fixed_width_strings("", 0, count), {});
    } catch (const InvalidArgument& error) {
      return error.what();
    }
    return "";
  };
  EXPECT_NE(complaint(std::size_t{1} << 32).find("too short"), std::string::npos);
  EXPECT_NE(complaint((std::size_t{1} << 32) + 1).find("2^32"), std::string::npos);
}

TEST(Memory, AFailedAllocationIsATypedError) {
  EXPECT_THROW(detail::Buffer(std::size_t{1} << 60), OutOfMemory);
  EXPECT_THROW(Filter(Plan{}, {}, std::pmr::null_memory_resource()), std::bad_alloc);
}

TEST(Memory, TheCallersIsClearedOrRefused) {
  const Plan shape{3, 8};
  const Guarded memory(4096);
  for (std::size_t shift = 0; shift <= 64; ++shift) {
    const auto bytes = memory.first<std::byte>(shift + shape.size_bytes() + 1).subspan(shift);
    std::ranges::fill(bytes, std::byte{0xFF});
    if (shift % Filter::alignment != 0) {
      EXPECT_THROW(Filter(shape, bytes), InvalidArgument);
      EXPECT_EQ(bytes[0], std::byte{0xFF});
      continue;
    }
    EXPECT_THROW(Filter(shape, bytes.first(shape.size_bytes() - 1)), InvalidArgument);
    Filter filter(shape, bytes);
    EXPECT_TRUE(filter == Filter(shape));
    EXPECT_EQ(bytes.back(), std::byte{0xFF});
    filter.insert(1);
    EXPECT_TRUE(FilterView(bytes.first(shape.size_bytes()), shape).may_contain(1));
  }
}

TEST(Memory, AResourceIsUsedForCopiesAndFoldsAndNotTakenToBeZero) {
  std::vector<std::byte> arena(4096, std::byte{0xFF});
  std::pmr::monotonic_buffer_resource resource(arena.data() + 1, arena.size() - 1,
                                               std::pmr::null_memory_resource());
  const Filter filter({8, 8}, {}, &resource);
  for (const Filter& made : {filter, filter.folded(2)}) {
    const std::byte* bytes = made.bytes().data();
    EXPECT_TRUE(bytes > arena.data() && bytes < arena.data() + arena.size());
    EXPECT_EQ(reinterpret_cast<std::uintptr_t>(bytes) % Filter::alignment, 0);
    EXPECT_EQ(made.statistics().fill, 0);
  }
}

TEST(Memory, CopiesAreIndependentAndMovesKeepTheBits) {
  for (const Plan& shape : {Plan{2, 8}, Plan{40000, 8}}) {
    Filter original(shape);
    original.insert(1);
    Filter copy(Plan{});
    copy = original;
    original.insert(2);
    EXPECT_TRUE(copy.may_contain(1) && !copy.may_contain(2));
    copy = std::move(original);
    copy.insert(3);
    EXPECT_TRUE(copy.may_contain(2) && copy.may_contain(3));
  }
}

}  // namespace
}  // namespace blockbloom::test
