// The builders and the exact index, against sorted vectors and directly built filters.

#include <set>
#include <thread>

#include "tests/file/support.h"

namespace blockbloom::test {
namespace {

class Building : public InDirectory {
 protected:
  FilterFile exact_set(IndexKeys kind, const Keys& keys, const KeyScheme& scheme = {}) const {
    IndexBuilder builder(kind, scheme, least_memory(2));
    builder.add(keys);
    return builder.build(at_one_percent);
  }
};

template <class Builder>
void add_from_threads(Builder& builder, const Keys& keys, std::size_t threads) {
  std::vector<std::jthread> adders;
  for (std::size_t i = 0; i < threads; ++i) {
    const std::size_t first = keys.size() * i / threads;
    const Keys part = keys.slice(first, keys.size() * (i + 1) / threads - first);
    adders.emplace_back([&builder, part] { builder.add(part); });
  }
}

// Looks up every row, with no filter in front.
Bytes index_answers(const KeyIndex& index, const Keys& keys) {
  Bytes bitmap = bitmap_where(keys.size(), [](std::size_t) { return true; });
  index.confirm(keys, bitmap);
  return bitmap;
}

void expect_holds_first(const FilterFile& file, const Keys& keys, std::size_t count) {
  file.verify(Threads{2});
  const Bytes expected = bitmap_where(keys.size(), [&](std::size_t i) { return i < count; });
  EXPECT_EQ(file.index().size(), count);
  EXPECT_TRUE(exact_answers(file, keys) == expected);
  EXPECT_TRUE(index_answers(file.index(), keys) == expected);
  EXPECT_TRUE(file.filter() ==
              filter_of(keys.slice(0, count), at_one_percent(count), file.info().scheme));
}

TEST_F(Building, AnIndexIsExactAtEverySize) {
  const KeyScheme scheme{.seed = 7, .type = "label"};
  for (const std::size_t count : {0U, 1U, 2U, 63U, 64U, 65U, 127U, 128U, 129U, 256U, 50'000U}) {
    SCOPED_TRACE(count);
    const Numbers numbers = counting_from(0, 2 * count + 1000);
    const auto strings = strings_from(0, numbers.size());
    expect_holds_first(exact_set(IndexKeys::numbers, Keys(numbers).slice(0, count), scheme),
                       numbers, count);
    expect_holds_first(exact_set(IndexKeys::strings, Keys(strings).slice(0, count), scheme),
                       strings, count);
  }
}

TEST_F(Building, HashesThatAreNotUniformAreStillFound) {
  for (const unsigned shift : {0U, 20U, 44U}) {
    for (const std::uint64_t flip : {0ULL, ~0ULL}) {
      std::vector<Hash> hashes;
      for (const std::uint64_t parity : {0U, 1U}) {
        for (std::uint64_t i = 0; i < 20'000; ++i) {
          hashes.push_back({((i * 7919 % 20'000 * 2 + parity) << shift) ^ flip});
        }
      }
      const FilterFile file = exact_set(IndexKeys::numbers, std::span(hashes).first(20'000));
      expect_holds_first(file, hashes, 20'000);

      IndexBuilder copy(IndexKeys::numbers, {}, least_memory());
      copy.add(file.index());
      expect_holds_first(copy.build(at_one_percent), hashes, 20'000);
    }
  }
}

TEST_F(Building, AStringWithAnotherCheckIsAbsent) {
  Image image = golden("exact_strings");
  const auto keys = strings_from(0, 200);
  image[1024 + 16 + 8] ^= std::byte{1};
  reseal(image);
  EXPECT_EQ(rows_in(exact_answers(FilterFile::view(image), keys)).size(), 199U);
}

TEST_F(Building, TheFileDoesNotDependOnOrderRepeatsThreadsOrMemory) {
  const Numbers keys = counting_from(13'000'000'000, 1'000'000);
  IndexBuilder plain(IndexKeys::numbers);
  plain.add(keys);
  plain.save(directory / "expected", at_one_percent);

  IndexBuilder spilling(IndexKeys::numbers, {}, least_memory(3));
  add_from_threads(spilling, Numbers(keys.rbegin(), keys.rend()), 6);
  add_from_threads(spilling, keys, 2);
  EXPECT_EQ(files(), 1) << "a spill file has a name";
  const IndexSummary summary = spilling.save(path, at_one_percent);
  EXPECT_EQ(summary.keys, keys.size());
  EXPECT_EQ(summary.plan, at_one_percent(keys.size()));
  EXPECT_TRUE(read_file(path) == read_file(directory / "expected"));
  expect_holds_first(FilterFile::map(path), counting_from(keys[0], 1'100'000), keys.size());
}

TEST_F(Building, StringsSpillToo) {
  const auto keys = strings_from(0, 310'000);
  IndexBuilder builder(IndexKeys::strings, {}, least_memory(2));
  for (int i = 0; i < 3; ++i) add_from_threads(builder, Keys(keys).slice(0, 300'000), 2);
  expect_holds_first(builder.build(at_one_percent), keys, 300'000);
}

TEST_F(Building, OneKeyManyTimesIsOneKey) {
  IndexBuilder builder(IndexKeys::numbers, {}, least_memory());
  builder.add(counting_from(0, 1000));
  builder.add(Numbers(2'000'000, 5));
  expect_holds_first(builder.build(at_one_percent), counting_from(0, 2000), 1000);
}

TEST_F(Building, AddsMergesAndRemovesAsASetDoes) {
  std::mt19937_64 random(3);
  const auto some_keys = [&] {
    Numbers keys(random() % 20'000);
    for (std::uint64_t& key : keys) key = random() % 40'000;
    return keys;
  };
  std::set<std::uint64_t> expected;
  IndexBuilder(IndexKeys::numbers).save(path, at_one_percent);
  for (int round = 0; round < 5; ++round) {
    const Numbers added = some_keys();
    const Numbers merged = some_keys();
    const Numbers removed = some_keys();
    IndexBuilder builder(IndexKeys::numbers, {}, least_memory(2));
    builder.remove(removed);
    builder.add(FilterFile::map(path).index());
    builder.add(exact_set(IndexKeys::numbers, merged).index());
    builder.add(added);
    const IndexSummary summary = builder.save(path, at_one_percent);

    expected.insert(added.begin(), added.end());
    expected.insert(merged.begin(), merged.end());
    std::size_t gone = 0;
    for (const std::uint64_t key : removed) gone += expected.erase(key);
    EXPECT_EQ(summary.keys, expected.size());
    EXPECT_EQ(summary.removed, gone);
    EXPECT_EQ(summary.absent, std::set(removed.begin(), removed.end()).size() - gone);
    EXPECT_TRUE(exact_answers(FilterFile::map(path), counting_from(0, 40'000)) ==
                bitmap_where(40'000, [&](std::size_t key) { return expected.contains(key); }));
  }
}

TEST_F(Building, ManyOverlappingIndexesMerge) {
  // Their hashes share one partition, and together pass the memory for sorting.
  std::vector<Hash> hashes(110'000);
  for (std::size_t i = 0; i < hashes.size(); ++i) hashes[i] = {Hasher()(i).value >> 8};
  IndexBuilder builder(IndexKeys::numbers, {}, least_memory());
  for (const std::size_t first : {0U, 10'000U, 20'000U, 40'000U, 5U}) {
    builder.add(exact_set(IndexKeys::numbers, Keys(hashes).slice(first, 60'000)).index());
  }
  expect_holds_first(builder.build(at_one_percent), hashes, 100'000);
}

TEST_F(Building, PositionsNumberTheKeys) {
  const Numbers keys = counting_from(0, 4000);
  const KeyIndex index = exact_set(IndexKeys::numbers, std::span(keys).first(3000)).index();
  const Rows rows(keys.begin(), keys.end());
  Numbers positions(rows.size());
  index.find(keys, rows, positions);
  std::sort(positions.begin(), positions.begin() + 3000);
  Numbers expected = counting_from(0, 3000);
  expected.resize(4000, KeyIndex::absent);
  EXPECT_TRUE(positions == expected);
}

TEST_F(Building, ThreadsShareAnIndex) {
  const Numbers keys = counting_from(0, 20'000);
  const KeyIndex index = exact_set(IndexKeys::numbers, keys).index();
  const auto look_up = [&] { EXPECT_EQ(rows_in(index_answers(index, keys)).size(), keys.size()); };
  const std::jthread other(look_up);
  look_up();
}

TEST_F(Building, NullsAreNeitherAddedNorFound) {
  const Numbers numbers = counting_from(0, 3000);
  const auto strings = strings_from(0, 3000);
  const Bytes thirds = bitmap_where(3000, [](std::size_t i) { return i % 3 == 0; });
  const Bytes halves = bitmap_where(3000, [](std::size_t i) { return i % 2 == 0; });
  for (const IndexKeys kind : {IndexKeys::numbers, IndexKeys::strings}) {
    const Keys keys = kind == IndexKeys::numbers ? Keys(numbers) : Keys(strings);
    const KeyIndex index = exact_set(kind, keys.with_validity(thirds.data())).index();
    EXPECT_EQ(index.size(), 1000U);
    EXPECT_EQ(index_answers(index, keys.with_validity(halves.data())),
              bitmap_where(3000, [](std::size_t i) { return i % 6 == 0; }));
  }
}

TEST_F(Building, MisuseIsRefused) {
  const Numbers numbers = counting_from(0, 9);
  const auto strings = strings_from(0, 9);
  const KeyIndex index = exact_set(IndexKeys::numbers, numbers).index();
  Bytes bitmap(2);
  Rows past{9};
  EXPECT_THROW(index.confirm(strings, bitmap), InvalidArgument);
  EXPECT_THROW(index.confirm(numbers, std::span(bitmap).first(1)), InvalidArgument);
  EXPECT_THROW(index.confirm(numbers, past), InvalidArgument);
  EXPECT_THROW(index.find(numbers, Rows{0}, {}), InvalidArgument);

  EXPECT_THROW(IndexBuilder(IndexKeys::strings).add(numbers), InvalidArgument);
  EXPECT_THROW(IndexBuilder(IndexKeys::numbers).remove(strings), InvalidArgument);
  EXPECT_THROW(IndexBuilder(IndexKeys::strings).add(index), IncompatibleFilters);
  EXPECT_THROW(IndexBuilder(IndexKeys::numbers, {.seed = 1}).add(index), IncompatibleFilters);
  EXPECT_THROW(IndexBuilder(IndexKeys::numbers, {.type = "a"}).add(index), IncompatibleFilters);
  EXPECT_THROW(FilterBuilder({}, {.memory_bytes = min_builder_memory - 1}), InvalidArgument);
  EXPECT_THROW(FilterBuilder({}, {.threads = {0}}), InvalidArgument);

  IndexBuilder builder(IndexKeys::numbers);
  EXPECT_THROW(builder.save(path, [](std::uint64_t keys) { return plan(keys, 2); }),
               InvalidArgument);
  EXPECT_EQ(files(), 0);
  EXPECT_TRUE(throws<InvalidArgument>("only once", [&] { builder.add(numbers); }));
}

TEST_F(Building, ADamagedIndexIsNotMerged) {
  Image image = golden("exact_numbers");
  image[2500] ^= std::byte{1};
  IndexBuilder builder(IndexKeys::numbers, {.type = "int"}, least_memory(3));
  builder.add(FilterFile::view(image).index());
  EXPECT_THROW(builder.save(path, at_one_percent), FormatError);
  EXPECT_EQ(files(), 0);
}

TEST_F(Building, APlainFilterIsSizedForItsDistinctKeys) {
  for (const std::size_t count : {0U, 1U, 400'000U, 1'000'000U}) {
    const Numbers keys = counting_from(0, count);
    FilterBuilder builder({.seed = 9}, least_memory(3));
    for (int i = 0; i < 2; ++i) add_from_threads(builder, keys, 2);
    const Filter filter = builder.build(at_one_percent);
    EXPECT_GE(filter.plan().keys, count);
    EXPECT_LE(filter.plan().keys, count <= 400'000 ? count : count + count / 77);
    EXPECT_TRUE(filter == filter_of(keys, filter.plan(), {.seed = 9}));
    EXPECT_LE(filter.statistics().rate, 0.01);
  }
}

TEST_F(Building, AMisleadingSampleIsFoundOut) {
  // The first half of the hash range, which is counted first, has only a third of the keys.
  std::vector<Hash> hashes;
  for (const std::uint64_t bits : random_numbers(1'350'000, 4)) {
    hashes.push_back({hashes.size() % 3 == 0 ? bits >> 1 : bits | 1ULL << 63});
  }
  FilterBuilder builder({}, least_memory());
  builder.add(hashes);
  EXPECT_EQ(builder.build(at_one_percent).plan().keys, hashes.size());
}

}  // namespace
}  // namespace blockbloom::test
