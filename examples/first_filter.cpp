// The README's example.

#include <blockbloom/blockbloom.h>

#include <cstdint>
#include <iostream>
#include <vector>

int main() {
  const std::vector<std::uint64_t> known = {12025550123, 442079460123};
  const std::vector<std::uint64_t> incoming = {442079460123, 12025550199, 12025550123};

  // For a million keys at a false-positive rate of 1%. The default prefers the least memory.
  blockbloom::Filter filter(blockbloom::plan(1'000'000, 0.01, blockbloom::Prefer::speed));
  filter.insert(known);  // a batch, or one key

  std::vector<std::uint32_t> rows(incoming.size());
  rows.resize(filter.select(incoming, rows));  // the rows that may be known
  for (const std::uint32_t row : rows) std::cout << "row " << row << " may be known\n";
}
