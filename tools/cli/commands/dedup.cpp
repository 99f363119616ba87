#include <algorithm>
#include <cmath>
#include <filesystem>

#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_files.h"
#include "tools/cli/quantities.h"
#include "tools/cli/reader.h"

namespace blockbloom::cli {
namespace {

struct State {
  KeyFormat format;
  GrowingFilter seen;
};

State new_state(const Options& options) {
  if (!options.rate) {
    fail(
        "dedup needs --fpr, because a false positive drops a new row: --fpr 1e-6 loses at most one "
        "in a million");
  }
  if (*options.rate < min_rate) fail("the lowest --fpr is {}", format_rate(min_rate));
  // Each row is looked up in every stage: on 20 million URLs, a first stage of 4M keys (20 MB) is
  // twice as fast as one of 64K. A state starts smaller, because it is saved whole.
  const std::uint64_t guess = options.target.empty() ? 1 << 22 : 1 << 20;
  const GrowingPlan plan{.rate = *options.rate, .initial_keys = options.keys.value_or(guess)};
  const KeyFormat format = new_state_format(options);
  return {format, GrowingFilter(plan, format.scheme)};
}

State open_state(const Options& options) {
  const std::string& path = options.target;
  if (path.empty()) return new_state(options);
  check_replaceable(path);
  if (!std::filesystem::exists(path) || std::filesystem::is_empty(path)) return new_state(options);

  const FileInfo info = read_info(path);
  if (info.kind != FileKind::growing) {
    fail("{}: is {}, not a state of dedup; give --state a new name", path, describe(info.kind));
  }
  State state{recorded_format(path, info, options), load<GrowingFilter>(path, options.threads())};
  check_unchanged(path, info);
  const double rate = state.seen.plan().rate;
  // 0.001% and 1e-5 can differ in their last bit.
  if (options.rate && std::abs(*options.rate - rate) > rate * 1e-9) {
    fail("{}: was begun with --fpr {}, which cannot change; leave --fpr out, or begin a new state",
         path, format_rate(rate));
  }
  return state;
}

// Threads hash the rows; only the filter, which must see them in order, takes them one at a time.
class FirstRows {
 public:
  FirstRows(GrowingFilter& seen, unsigned threads)
      : seen_(seen), hasher_(seen.hasher()), hashes_(batch_slots(threads)) {}

  void work(const Batch& batch) {
    std::vector<Hash>& hashes = hashes_[batch.slot()];
    hashes.resize(batch.size());
    hasher_(batch.keys(), hashes);
  }

  void emit(const Batch& batch) {
    bitmap_.resize((batch.size() + 7) / 8);
    seen_.test_and_insert(hashes_[batch.slot()], bitmap_);
    rows_.resize(batch.size());
    std::size_t fresh = 0;
    for (std::uint32_t row = 0; row < batch.size(); ++row) {
      rows_[fresh] = row;
      fresh += (bitmap_[row / 8] >> row % 8 & 1) == 0 ? 1U : 0U;
    }
    text_.clear();
    batch.append_rows(std::span(rows_).first(fresh), text_);
    print(text_);

    printed_ += fresh;
    // Each new row that got through stands for rate / (1 - rate) that did not.
    const double rate = seen_.current_rate();
    lost_ += static_cast<double>(fresh) * rate / (1 - rate);
  }

  [[nodiscard]] std::uint64_t printed() const { return printed_; }
  [[nodiscard]] double expected_lost() const { return lost_; }

 private:
  GrowingFilter& seen_;
  Hasher hasher_;
  std::vector<std::vector<Hash>> hashes_;
  std::vector<std::uint8_t> bitmap_;
  std::vector<std::uint32_t> rows_;
  std::string text_;
  std::uint64_t printed_ = 0;
  double lost_ = 0;
};

ExitStatus dedup(const Options& options) {
  State state = open_state(options);
  Reader reader(options, state.format, options.inputs, /*prints_rows=*/true);
  const ScanOptions scan_options = state_scan_options(options, state.format);

  FirstRows first_rows(state.seen, options.scan.threads);
  ScanHandlers handlers;
  handlers.work = [&](const Batch& batch) { first_rows.work(batch); };
  handlers.emit = [&](const Batch& batch) { first_rows.emit(batch); };
  handlers.header = print;
  const std::uint64_t rows = reader.read(options.inputs, scan_options, KeyUse::listing, handlers);

  // Saved last, and only after a whole run, so that it never has a row that was not written out.
  if (!options.target.empty()) {
    sync_printed();
    save(state.seen, options.target, state.format.metadata);
  }
  const std::uint64_t dropped = rows - first_rows.printed();
  reader.summarise(fmt::format(
      "{} of {} printed; of the {} dropped, about {} may have been new and are lost",
      format_count(first_rows.printed()), format_count(rows, "row"), format_count(dropped),
      format_estimate(std::min(first_rows.expected_lost(), static_cast<double>(dropped)))));
  return first_rows.printed() > 0 ? ExitStatus::success : ExitStatus::no_rows;
}

}  // namespace

ExitStatus run_dedup(const Options& options) {
  if (options.target.empty()) return dedup(options);
  const WriterLock lock = take_turn(options.target);
  try {
    return dedup(options);
  } catch (const OutputClosed& closed) {
    fail("{}: not updated, because {} before the last row", options.target, closed.what());
  }
}

}  // namespace blockbloom::cli
