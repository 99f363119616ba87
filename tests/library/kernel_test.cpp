// Holds every kernel to the scalar reference, byte for byte.

#include <cstdlib>
#include <cstring>
#include <numeric>

#include "simd/kernels.h"
#include "src/reference.h"
#include "tests/library/support.h"

namespace blockbloom::test {
namespace {

class Kernel : public OnEveryKernel {};
RUN_ON_EVERY_KERNEL(Kernel);

// One block count on each side of where prefetching starts.
constexpr std::uint64_t cached_blocks = 7;
constexpr std::uint64_t prefetched_blocks = simd::max_cached_bytes / block_bytes + 3;

void expect_batch_matches_reference(const Plan& shape, std::size_t length) {
  SCOPED_TRACE(::testing::Message() << shape.blocks << " blocks, k " << shape.k << ", " << length);
  const std::uint64_t seed = length * 977;
  const Guarded key_memory(8 * length);
  const Guarded out_memory(4 * length);
  const std::span keys = key_memory.last<std::uint64_t>(length);
  std::ranges::copy(random_numbers(length, seed), keys.begin());

  Filter filter(shape, KeyScheme{seed});
  reference::Filter expected{shape.blocks, shape.k};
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
  for (const unsigned k : {8U, 16U}) {
    for (std::size_t length = 0; length <= 300; ++length) {
      expect_batch_matches_reference({cached_blocks, k}, length);
      expect_batch_matches_reference({prefetched_blocks, k}, length);
    }
  }
}

TEST_P(Kernel, MatchesTheReferenceOnLongBatchesAndOddBlockCounts) {
  for (const unsigned k : {8U, 16U}) {
    for (const std::uint64_t blocks : {1U, 2U, 3U, 64U, 251U, 40009U}) {
      expect_batch_matches_reference({blocks, k}, std::min<std::size_t>(100 * blocks, 20011));
    }
  }
}

TEST_P(Kernel, OneMissingBitRulesAKeyOut) {
  const Numbers keys = random_numbers(16, 1);
  for (const unsigned k : {8U, 16U}) {
    for (std::size_t row = 0; row < keys.size(); ++row) {
      for (unsigned word = 0; word < k; ++word) {
        Bytes block(block_bytes, 0xFF);
        const std::uint64_t missing = reference::bit_of(reference::hash(keys[row], 0), k, word);
        block[missing / 8] ^= static_cast<std::uint8_t>(1 << missing % 8);
        const FilterView view(std::as_bytes(std::span(block)), {1, k});
        ASSERT_FALSE(bit(answers(view, keys), row));
        ASSERT_FALSE(view.may_contain(keys[row]));
      }
    }
  }
}

TEST_P(Kernel, SingleKeysMatchTheReference) {
  for (const unsigned k : {8U, 16U}) {
    Filter filter({13, k}, KeyScheme{5});
    reference::Filter expected{13, k};
    for (const std::uint64_t key : random_numbers(1500, 2)) {
      ASSERT_EQ(filter.may_contain(key), expected.may_contain(reference::hash(key, 5)));
      filter.insert(key);
      expected.insert(reference::hash(key, 5));
    }
    EXPECT_TRUE(to_bytes(filter.bytes()) == expected.bytes);
  }
}

TEST_P(Kernel, OnlyAFirstOccurrenceIsNew) {
  for (const Plan& shape : {Plan{cached_blocks, 8}, Plan{cached_blocks, 16},
                            Plan{prefetched_blocks, 8}, Plan{prefetched_blocks, 16}}) {
    Filter filter(shape);
    reference::Filter expected{shape.blocks, shape.k};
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
  for (const unsigned k : {8U, 16U}) {
    Filter filter({5, k});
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
  for (const std::uint64_t blocks : {(std::uint64_t{1} << 26) + 1, max_blocks}) {
    const std::size_t size = blocks * block_bytes;
    void* mapping = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                         MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapping == MAP_FAILED) GTEST_SKIP() << "no address space for " << size << " bytes";
    madvise(mapping, size, MADV_NOHUGEPAGE);
    auto* bytes = static_cast<std::byte*>(mapping);
    Numbers hashes = random_numbers(200, blocks);
    hashes.insert(hashes.end(), {0, UINT64_MAX});
    simd::kernels().k8.insert({bytes, blocks}, {hashes.data(), hashes.size(), simd::Holds::hashes},
                              nullptr);
    const FilterView view({bytes, size}, {blocks, 8});
    std::vector<Hash> keys;
    for (const std::uint64_t hash : hashes) {
      const std::uint64_t at =
          reference::block_of(hash, blocks) * 512 + reference::bit_of(hash, 8, 0);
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
  for (const auto& [k, digest] :
       {std::pair{8U, 11172862284024401866U}, {16U, 3559317021048106496U}}) {
    Filter filter({37, k}, KeyScheme{42});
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
