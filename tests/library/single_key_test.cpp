// Holds the single-key calls to the scalar reference. It is built twice on x86-64: as the library
// is, where they call the running kernel, and with AVX2, where they are inlined.

#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

#ifdef EXPECT_INLINED
static_assert(std::same_as<detail::SingleKey, detail::InlinedSingleKey>);
#endif

class SingleKeys : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(SingleKeys);

constexpr std::uint64_t seed = 5;

// make(number) gives a key, and the reference's hash of it.
template <class Make>
void expect_the_reference(Make make) {
  for (const Plan& shape : shapes_of({1, 13, 1001})) {
    Filter filter(shape, KeyScheme{seed});
    reference::Filter expected = reference_filter(shape);
    for (const std::uint64_t number : random_numbers(1500, 2)) {
      const auto [key, hash] = make(number);
      ASSERT_EQ(filter.may_contain(key), expected.may_contain(hash)) << describe(shape);
      filter.insert(key);
      expected.insert(hash);
      ASSERT_TRUE(filter.may_contain(key)) << describe(shape);
    }
    EXPECT_TRUE(to_bytes(filter.bytes()) == expected.bytes) << describe(shape);
  }
}

TEST_P(SingleKeys, MatchTheReferenceForEveryType) {
  expect_the_reference([](std::uint64_t n) { return std::pair(n, reference::hash(n, seed)); });
  expect_the_reference([](std::uint64_t n) { return std::pair(Hash{n}, n); });
  expect_the_reference([](std::uint64_t n) {
    const auto narrow = static_cast<std::int16_t>(n);
    return std::pair(narrow, reference::hash(static_cast<std::uint64_t>(narrow), seed));
  });
  expect_the_reference([](std::uint64_t n) {
    return std::pair(static_cast<double>(n >> 12), reference::hash(n >> 12, seed));
  });
  expect_the_reference([](std::uint64_t n) {
    return std::pair(std::to_string(n), reference::hash(std::to_string(n), seed));
  });
}

TEST_P(SingleKeys, NeedEachOfTheirBitsAtAnyAlignment) {
  const Guarded memory(2 * block_bytes);
  for (const Plan& shape : shapes_of({1})) {
    for (const std::uint64_t key : random_numbers(64, 1)) {
      const std::span block = memory.last<std::byte>(block_bytes + key % 64).first(block_bytes);
      const FilterView view(block, shape);
      for (unsigned word = 0; word < shape.k; ++word) {
        std::ranges::fill(block, std::byte{0xFF});
        ASSERT_TRUE(view.may_contain(key));
        const std::uint64_t missing =
            reference_layout(shape).bit_of(reference::hash(key, 0), 1, word);
        block[missing / 8] ^= std::byte{1} << missing % 8;
        ASSERT_FALSE(view.may_contain(key)) << describe(shape) << ", word " << word;
      }
    }
  }
}

}  // namespace
}  // namespace blockbloom::test
