// ParquetFilter::parse gives a FormatError, or a working filter whose bits came from its input.
#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <span>
#include <vector>

#include "blockbloom/error.h"
#include "blockbloom/parquet.h"

namespace {

using blockbloom::ParquetFilter;

void require(bool holds) {
  if (!holds) std::abort();
}

void check_accepted(ParquetFilter filter, std::span<const std::byte> input) {
  require(filter.size_bytes() > 0 && filter.size_bytes() % 32 == 0);
  const auto bits = filter.bytes();
  require(std::search(input.begin(), input.end(), bits.begin(), bits.end()) != input.end());
  require(std::ranges::equal(ParquetFilter::parse(filter.serialize()).bytes(), bits));

  const std::array<std::uint64_t, 3> values = {0, input.size(), ~std::uint64_t{0}};
  std::array<std::uint8_t, 1> bitmap{};
  filter.insert(values);
  require(filter.may_contain(values, bitmap) == values.size());
}

// Whether the input was accepted.
bool check(std::span<const std::byte> input) {
  std::optional<ParquetFilter> filter;
  try {
    filter = ParquetFilter::parse(input);
  } catch (const blockbloom::FormatError&) {
    return false;
  }
  check_accepted(*std::move(filter), input);
  return true;
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  const auto input = std::as_bytes(std::span(data, size));
  check(input);

  // Few random inputs are whole headers. So also try the input as further fields of a good one,
  // just before the byte that ends it.
  constexpr std::ptrdiff_t bitset_bytes = 64;
  std::vector<std::byte> extended = ParquetFilter(bitset_bytes).serialize();
  extended.insert(extended.end() - bitset_bytes - 1, input.begin(), input.end());
  require(check(extended) || !input.empty());
  return 0;
}
