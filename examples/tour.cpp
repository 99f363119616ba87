// The code of docs/library.md. Each part returns whether it saw what the guide says.

#include <blockbloom/blockbloom.h>

#include <cstdint>
#include <filesystem>
#include <iostream>
#include <numeric>
#include <vector>

namespace {

using Numbers = std::vector<std::uint64_t>;

bool sizing() {
  const blockbloom::Plan by_rate = blockbloom::plan(100'000'000, 1e-4);
  const blockbloom::Plan fastest = blockbloom::plan(100'000'000, 1e-4, blockbloom::Prefer::speed);
  const blockbloom::Plan by_memory = blockbloom::plan_for_memory(100'000'000, 128 << 20);
  const double overfilled = by_rate.rate_at(150'000'000);
  return by_rate.size_bytes() < 300'000'000 && by_memory.rate < 0.01 && overfilled > 1e-4 &&
         fastest.size_bytes() > by_rate.size_bytes();
}

bool probing(const Numbers& keys) {
  blockbloom::Filter filter(blockbloom::plan(keys.size(), 0.01));
  filter.insert(keys);
  filter.insert("one key");

  std::vector<std::uint8_t> bitmap((keys.size() + 7) / 8);
  const std::size_t hits = filter.may_contain(keys, bitmap);

  std::vector<std::uint32_t> rows(keys.size());
  rows.resize(filter.select(keys, rows));
  return hits == keys.size() && rows.size() == hits && filter.may_contain("one key");
}

bool saving(const Numbers& keys, const std::filesystem::path& path) {
  blockbloom::Filter filter(blockbloom::plan(keys.size(), 0.01));
  filter.insert(keys);

  blockbloom::save(filter, path);
  auto copy = blockbloom::load<blockbloom::Filter>(path);  // to change it
  const auto file = blockbloom::FilterFile::map(path);     // to probe it in place
  const bool maybe = file.filter().may_contain(keys[0]);
  return maybe && copy == filter;
}

bool exact_answers(const Numbers& keys, const std::filesystem::path& path) {
  Numbers incoming(100'000);
  std::iota(incoming.begin(), incoming.end(), 0);
  std::vector<std::uint8_t> bitmap((incoming.size() + 7) / 8);

  blockbloom::IndexBuilder builder(blockbloom::IndexKeys::numbers);
  builder.add(keys);
  builder.save(path, [](std::uint64_t distinct) { return blockbloom::plan(distinct, 0.01); });

  const auto file = blockbloom::FilterFile::map(path);
  file.filter().may_contain(incoming, bitmap);
  const std::size_t known = file.index().confirm(incoming, bitmap);
  return known == keys.size();
}

}  // namespace

int main() {
  Numbers keys(1000);
  std::iota(keys.begin(), keys.end(), 0);
  const std::filesystem::path path = "tour.bloom";
  const bool well = sizing() && probing(keys) && saving(keys, path) && exact_answers(keys, path);
  std::filesystem::remove(path);
  std::cout << (well ? "the tour ended well\n" : "the tour went wrong\n");
}
