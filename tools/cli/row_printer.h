// Prints the rows whose keys are in a set, as probe and match do.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blockbloom/file.h"
#include "tools/cli/options.h"
#include "tools/cli/output.h"

namespace blockbloom::cli {

// A set of keys, with the contract of BatchProber::select(). Several threads call it at once.
using SelectKeys = std::function<std::size_t(const Keys&, std::span<std::uint32_t>)>;

// The keys of an exact file, which it keeps open.
SelectKeys exact_set(const KeyIndex& index);

class RowPrinter {
 public:
  struct Totals {
    std::uint64_t rows = 0;
    std::uint64_t lookups = 0;
    std::uint64_t hits = 0;  // rows in the set, whether or not -v prints the others
  };

  // A row is in the set if any of its keys is.
  RowPrinter(const Options& options, SelectKeys select);

  // The ScanHandlers of these names. `Rows` is Batch or SpooledBatch.
  template <class Rows>
  void work(const Rows& batch) {
    Slot& slot = slots_[batch.slot()];
    const std::span<const std::uint32_t> rows =
        choose(batch.size(), batch.keys(), batch.key_rows(), slot);
    slot.text.clear();
    if (!count_only_) batch.append_rows(rows, slot.text);
  }
  void emit(std::size_t slot);
  void header(std::string_view row) const;

  // Prints the count, if that was asked for.
  ExitStatus finish() const;

  [[nodiscard]] const Totals& totals() const { return totals_; }
  // The rows that were printed or counted.
  [[nodiscard]] std::uint64_t chosen() const {
    return invert_ ? totals_.rows - totals_.hits : totals_.hits;
  }

 private:
  // Aligned, because neighbours belong to other threads.
  struct alignas(64) Slot {
    Totals totals;
    std::vector<std::uint32_t> hits;
    std::vector<std::uint32_t> misses;
    std::string text;
  };

  std::span<const std::uint32_t> choose(std::size_t rows, const Keys& keys,
                                        std::span<const std::uint32_t> key_rows, Slot& slot) const;

  SelectKeys select_;
  bool invert_;
  bool count_only_;
  std::vector<Slot> slots_;
  Totals totals_;
};

}  // namespace blockbloom::cli
