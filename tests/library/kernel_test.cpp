// Holds every kernel to the scalar reference, byte for byte.

#include <cstdlib>
#include <cstring>
#include <numeric>

#include "simd/kernels.h"
#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

class Kernel : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(Kernel);

// The CPU and the filter's size pick one of these. The tests run them all on small filters.
constexpr simd::Prefetch prefetch_choices[] = {
    {}, {4, false}, {4, true}, {simd::max_groups_ahead, true}};

void expect_batch_matches_reference(const Plan& shape, std::size_t length) {
  SCOPED_TRACE(describe(shape) + ", " + std::to_string(length) + " keys");
  const std::uint64_t seed = length * 977;
  const Guarded key_memory(8 * length);
  const Guarded out_memory(4 * length);
  const std::span keys = key_memory.last<std::uint64_t>(length);
  std::ranges::copy(random_numbers(length, seed), keys.begin());

  Filter filter(shape, KeyScheme{seed});
  reference::Filter expected = reference_filter(shape);
  filter.insert(keys);
  for (const std::uint64_t key : keys) expected.insert(reference::hash(key, seed));
  ASSERT_EQ(std::memcmp(filter.bytes().data(), expected.bytes.data(), filter.size_bytes()), 0);

  for (std::uint64_t& key : keys) key += key % 2;
  const Bytes hits = bitmap_where(
      length, [&](std::size_t i) { return expected.may_contain(reference::hash(keys[i], seed)); });
  const std::span bitmap = out_memory.last<std::uint8_t>(hits.size());
  std::ranges::fill(bitmap, 0xFF);
  EXPECT_EQ(filter.may_contain(keys, bitmap), rows_in(hits).size());
  EXPECT_TRUE(std::ranges::equal(bitmap, hits));
  const std::span rows = out_memory.last<std::uint32_t>(length);
  EXPECT_TRUE(std::ranges::equal(rows.first(filter.select(keys, rows)), rows_in(hits)));
}

TEST_P(Kernel, MatchesTheReferenceAtEveryLengthAndAlignment) {
  for (const Plan& shape : shapes_of({7})) {
    for (std::size_t length = 0; length <= 300; ++length) {
      expect_batch_matches_reference(shape, length);
    }
  }
}

TEST_P(Kernel, MatchesTheReferenceOnLongBatchesAndOddBlockCounts) {
  for (const Plan& shape : shapes_of({1, 2, 3, 64, 251, 40009})) {
    expect_batch_matches_reference(shape, std::min<std::size_t>(100 * shape.blocks, 20011));
  }
}

void expect_kernels_match_reference(const Plan& shape, simd::Prefetch prefetch, simd::Holds holds,
                                    std::span<std::uint64_t> words) {
  const auto hash_of = [&](std::uint64_t word) {
    return holds == simd::Holds::keys ? reference::hash(word, 0) : word;
  };
  // Some keys come twice, so that test_and_insert has something to find.
  std::ranges::copy(random_numbers(words.size(), words.size()), words.begin());
  for (std::size_t i = 2; i < words.size(); i += 3) words[i] = words[i - 1 - i % 2];
  reference::Filter expected = reference_filter(shape);
  const Bytes seen = bitmap_where(words.size(), [&](std::size_t i) {
    const bool found = expected.may_contain(hash_of(words[i]));
    expected.insert(hash_of(words[i]));
    return found;
  });

  const simd::LayoutKernels& kernels = simd::kernels().of(shape.layout());
  Filter filter(shape);
  const simd::Table table{filter.writable_bytes().data(), filter.size_bytes(), nullptr, prefetch};
  const simd::Words batch{words.data(), words.size(), holds, Hasher().integer_salt()};
  Bytes bitmap(seen.size(), 0xFF);
  ASSERT_EQ(kernels.test_and_insert(table, batch, bitmap.data()), rows_in(seen).size());
  ASSERT_TRUE(bitmap == seen);
  ASSERT_TRUE(to_bytes(filter.bytes()) == expected.bytes);
  filter.clear();
  kernels.insert(table, batch, nullptr);
  ASSERT_TRUE(to_bytes(filter.bytes()) == expected.bytes);

  for (std::uint64_t& word : words) word += word % 2;
  const Bytes hits = bitmap_where(
      words.size(), [&](std::size_t i) { return expected.may_contain(hash_of(words[i])); });
  ASSERT_EQ(kernels.probe(table, batch, bitmap.data()), rows_in(hits).size());
  ASSERT_TRUE(bitmap == hits);
}

TEST_P(Kernel, MatchesTheReferenceHoweverItPrefetches) {
  const Guarded memory(8 * 300);
  for (const Plan& shape : shapes_of({11})) {
    for (const simd::Prefetch prefetch : prefetch_choices) {
      for (std::size_t length = 0; length <= 300; ++length) {
        for (const simd::Holds holds : {simd::Holds::keys, simd::Holds::hashes}) {
          ASSERT_NO_FATAL_FAILURE(expect_kernels_match_reference(
              shape, prefetch, holds, memory.last<std::uint64_t>(length)))
              << describe(shape) << ", " << prefetch.groups_ahead << " ahead, " << length
              << " keys";
        }
      }
    }
  }
}

TEST(Prefetching, StartsSomewhereBetweenL1AndMemory) {
  EXPECT_EQ(simd::prefetch_for(16 << 10).groups_ahead, 0);
  EXPECT_GT(simd::prefetch_for(1 << 30).groups_ahead, 0);
  EXPECT_LE(simd::prefetch_for(1 << 30).groups_ahead, simd::max_groups_ahead);
}

TEST_P(Kernel, OneMissingBitRulesAKeyOut) {
  const Numbers keys = random_numbers(16, 1);
  for (const Plan& shape : shapes_of({1})) {
    for (std::size_t row = 0; row < keys.size(); ++row) {
      for (unsigned word = 0; word < shape.k; ++word) {
        Bytes block(block_bytes, 0xFF);
        const std::uint64_t missing =
            reference_layout(shape).bit_of(reference::hash(keys[row], 0), 1, word);
        block[missing / 8] ^= static_cast<std::uint8_t>(1 << missing % 8);
        const FilterView view(std::as_bytes(std::span(block)), shape);
        ASSERT_FALSE(bit(answers(view, keys), row));
        ASSERT_FALSE(view.may_contain(keys[row]));
      }
    }
  }
}

TEST_P(Kernel, OnlyAFirstOccurrenceIsNew) {
  for (const Plan& shape : shapes_of({7, 40009})) {
    Filter filter(shape);
    reference::Filter expected = reference_filter(shape);
    for (std::size_t length = 0; length <= 300; length += 1 + length / 16) {
      Numbers keys = random_numbers(length, length);
      for (std::uint64_t& key : keys) key = 1000 * length + key % (length / 2 + 1);
      const Bytes seen = bitmap_where(length, [&](std::size_t i) {
        const bool found = expected.may_contain(reference::hash(keys[i], 0));
        expected.insert(reference::hash(keys[i], 0));
        return found;
      });
      Bytes bitmap(seen.size(), 0xFF);
      EXPECT_EQ(filter.test_and_insert(keys, bitmap), rows_in(seen).size());
      ASSERT_TRUE(bitmap == seen) << length;
    }
    EXPECT_TRUE(to_bytes(filter.bytes()) == expected.bytes);
  }
}

TEST_P(Kernel, HashesIntegersOfEveryLengthInPlace) {
  const Guarded memory(8 * 1100);
  for (std::size_t length = 0; length <= 1100; length += 1 + length / 70 * 50) {
    const Numbers keys = random_numbers(length, length);
    std::ranges::copy(keys, memory.last<std::uint64_t>(length).begin());
    const std::span hashes = memory.last<Hash>(length);
    Hasher{9}(memory.last<std::uint64_t>(length), hashes);
    for (std::size_t i = 0; i < length; ++i)
      ASSERT_EQ(hashes[i].value, reference::hash(keys[i], 9));
  }
}

TEST_P(Kernel, HashesStringsOfEveryLengthBesideGuardPages) {
  const Guarded memory(4096);
  std::mt19937_64 random(3);
  for (char& c : memory.first<char>(2200)) c = static_cast<char>(random());
  for (char& c : memory.last<char>(2200)) c = static_cast<char>(random());
  std::vector<std::string_view> strings = {std::string_view()};
  for (std::size_t length = 0; length <= 2200; length += length < 260 ? 1 : 97) {
    strings.emplace_back(memory.first<char>(length).data(), length);
    strings.emplace_back(memory.last<char>(length).data(), length);
  }
  for (const std::uint64_t seed : {std::uint64_t{0}, random()}) {
    std::vector<Hash> hashes(strings.size());
    Hasher{seed}(strings, hashes);
    for (std::size_t i = 0; i < strings.size(); ++i) {
      ASSERT_EQ(hashes[i].value, reference::hash(strings[i], seed)) << strings[i].size();
      ASSERT_EQ(hashes[i], Hasher{seed}(strings[i]));
    }
    std::ranges::shuffle(strings, random);
  }
}

TEST_P(Kernel, ViewsWorkAtEveryMisalignmentAndStopAtTheirEnd) {
  const Numbers keys = random_numbers(500, 4);
  for (const Plan& shape : shapes_of({5})) {
    Filter filter(shape);
    filter.insert(std::span(keys).first(200));
    const Guarded memory(4096);
    for (std::size_t shift = 0; shift < 64; ++shift) {
      const auto bytes = memory.last<std::byte>(filter.size_bytes() + shift);
      std::ranges::copy(filter.bytes(), bytes.begin());
      const FilterView view(bytes.first(filter.size_bytes()), filter.plan());
      ASSERT_TRUE(answers(view, keys) == answers(filter, keys));
      ASSERT_TRUE(view.may_contain(keys[shift]));
      ASSERT_EQ(view.statistics().rate, filter.statistics().rate);
      Filter merged(filter.plan());
      merged.merge(view);
      ASSERT_TRUE(merged == filter);
    }
  }
}

TEST_P(Kernel, SelectsFromCandidatesInPlace) {
  const Numbers keys = random_numbers(5000, 5);
  Filter filter(plan(2500, 0.01));
  filter.insert(std::span(keys).first(2500));
  const Guarded memory(4 * 3000);
  for (std::size_t length = 0; length <= 3000; length += length < 200 ? 1 : 311) {
    const std::span rows = memory.last<std::uint32_t>(length);
    std::ranges::transform(random_numbers(length, length), rows.begin(),
                           [](std::uint64_t x) { return static_cast<std::uint32_t>(x % 5000); });
    Rows expected(rows.begin(), rows.end());
    std::erase_if(expected, [&](std::uint32_t row) { return !filter.may_contain(keys[row]); });
    ASSERT_TRUE(std::ranges::equal(rows.first(filter.select(keys, rows, rows)), expected));
  }
}

// The mapping is only address space: just the pages that keys land on are touched.
TEST_P(Kernel, ChoosesBlocksUpToTheLargestFilter) {
  for (const Plan& shape : {Plan{(std::uint64_t{1} << 26) + 1}, Plan{max_blocks},
                            Plan::of(Layout::k4x32, max_blocks_of(Layout::k4x32)),
                            Plan::of(Layout::k4x32, max_blocks_of(Layout::k4x32) - 1),
                            Plan::of(Layout::k8x32, max_blocks_of(Layout::k8x32)),
                            Plan::of(Layout::k8x32, max_blocks_of(Layout::k8x32) - 1)}) {
    const std::uint64_t blocks = shape.blocks;
    const std::size_t size = shape.size_bytes();
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) GTEST_SKIP() << "no address space for " << size << " bytes";
    madvise(mapping, size, MADV_NOHUGEPAGE);
    auto* bytes = static_cast<std::byte*>(mapping);
    Numbers hashes = random_numbers(200, blocks);
    hashes.insert(hashes.end(), {0, UINT64_MAX});
    simd::kernels()
        .of(shape.layout())
        .insert({bytes, size}, {hashes.data(), hashes.size(), simd::Holds::hashes}, nullptr);
    const FilterView view({bytes, size}, shape);
    std::vector<Hash> keys;
    for (const std::uint64_t hash : hashes) {
      const std::uint64_t at = reference_layout(shape).bit_of(hash, blocks, 0);
      EXPECT_NE(bytes[at / 8] & std::byte{1} << at % 8, std::byte{0});
      EXPECT_TRUE(view.may_contain(keys.emplace_back(Hash{hash})));
    }
    EXPECT_EQ(count_hits(view, keys), keys.size());
    munmap(mapping, size);
  }
}

TEST_P(Kernel, ChecksumIsXxh3) {
  const Numbers data = random_numbers(1000, 6);
  const auto* bytes = reinterpret_cast<const std::byte*>(data.data()) + 1;
  for (const std::size_t size : {0U, 9U, 240U, 241U, 1024U, 7999U}) {
    EXPECT_EQ(simd::kernels().checksum(bytes, size, size), XXH3_64bits_withSeed(bytes, size, size));
  }
}

// Stored filters depend on these bytes. Never change a digest.
TEST_P(Kernel, BitsArePinned) {
  Numbers keys(1000);
  std::iota(keys.begin(), keys.end(), 0);
  for (const auto& [layout, digest] : {std::pair{Layout::k8x64, 11172862284024401866U},
                                       {Layout::k16x32, 3559317021048106496U},
                                       {Layout::k8x32, 10736263208315359608U},
                                       {Layout::k4x32, 15090264808103137599U}}) {
    Filter filter(Plan::of(layout, 37), KeyScheme{42});
    filter.insert(keys);
    filter.insert("a string");
    filter.insert(0.5);
    EXPECT_EQ(XXH3_64bits(filter.bytes().data(), filter.size_bytes()), digest);
  }
}

TEST_P(Kernel, ReportsItsName) { EXPECT_EQ(kernel_name(), GetParam()); }

TEST(KernelChoice, AnUnknownNameIsRefusedAndChangesNothing) {
  const std::string_view before = kernel_name();
  EXPECT_THROW(force_kernel("mmx"), InvalidArgument);
  EXPECT_EQ(kernel_name(), before);
  EXPECT_EQ(supported_kernels().back(), "baseline");
}

TEST(TargetVariable, ChoosesTheKernelOrIsRefused) {
  const char* name = std::getenv("BLOCKBLOOM_TARGET");
  if (name == nullptr) {
    EXPECT_EQ(kernel_name(), supported_kernels().front());
  } else if (std::string_view(name) == "mmx") {
    EXPECT_THROW(Filter(Plan{}), InvalidArgument);
  } else {
    EXPECT_EQ(kernel_name(), name);
  }
}

}  // namespace
}  // namespace blockbloom::test
