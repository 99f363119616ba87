#include "tools/cli/row_printer.h"

#include <algorithm>
#include <utility>

namespace blockbloom::cli {

SelectKeys exact_set(const KeyIndex& index) {
  return
      [index](const Keys& keys, std::span<std::uint32_t> rows) { return index.select(keys, rows); };
}

RowPrinter::RowPrinter(const Options& options, SelectKeys select)
    : select_(std::move(select)),
      invert_(options.invert),
      count_only_(options.count),
      slots_(batch_slots(options.scan.threads)) {}

std::span<const std::uint32_t> RowPrinter::choose(std::size_t rows, const Keys& keys,
                                                  std::span<const std::uint32_t> key_rows,
                                                  Slot& slot) const {
  slot.hits.resize(keys.size());
  std::span hits(slot.hits.data(), select_(keys, slot.hits));
  if (!key_rows.empty()) {
    for (std::uint32_t& hit : hits) hit = key_rows[hit];
    hits = {hits.begin(), std::unique(hits.begin(), hits.end())};
  }
  slot.totals = {.rows = rows, .lookups = keys.size(), .hits = hits.size()};
  if (!invert_ || count_only_) return hits;

  slot.misses.resize(rows - hits.size());
  auto miss = slot.misses.begin();
  std::uint32_t row = 0;
  for (const std::uint32_t hit : hits) {
    while (row < hit) *miss++ = row++;
    ++row;
  }
  while (row < rows) *miss++ = row++;
  return slot.misses;
}

void RowPrinter::emit(std::size_t slot) {
  const Slot& done = slots_[slot];
  totals_.rows += done.totals.rows;
  totals_.lookups += done.totals.lookups;
  totals_.hits += done.totals.hits;
  print(done.text);
}

void RowPrinter::header(std::string_view row) const {
  if (!count_only_) print(row);
}

ExitStatus RowPrinter::finish() const {
  if (count_only_) print(fmt::format("{}\n", chosen()));
  return chosen() > 0 ? ExitStatus::success : ExitStatus::no_rows;
}

}  // namespace blockbloom::cli
