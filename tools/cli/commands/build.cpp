#include <algorithm>

#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_files.h"
#include "tools/cli/overwrite.h"
#include "tools/cli/quantities.h"
#include "tools/cli/reader.h"

namespace blockbloom::cli {
namespace {

class Build {
 public:
  explicit Build(const Options& options)
      : options_(options),
        format_(new_format(options)),
        reserved_(plan_for(0)),
        reader_(options, format_, options.inputs, /*prints_rows=*/false) {}

  void exact() {
    IndexBuilder builder(format_.index_keys(), format_.scheme, builder_options(options_));
    rows_ = reader_.read_keys([&](const Keys& keys) { builder.add(keys); });
    const WriterLock lock = take_turn(options_.target);
    check_not_emptied();
    const IndexSummary saved = builder.save(options_.target, planner(), format_.metadata);
    summarise(describe_saved(options_.target, saved));
  }

  void plain_with_room() {
    Filter filter(reserved_, format_.scheme);
    rows_ = reader_.read_keys([&](const Keys& keys) { filter.insert_concurrently(keys); });
    save_plain(filter, "room for " + format_count(reserved_.keys) + " in all");
  }

  void plain_to_fit() {
    FilterBuilder builder(format_.scheme, builder_options(options_));
    rows_ = reader_.read_keys([&](const Keys& keys) { builder.add(keys); });
    save_plain(builder.build(planner()), "no room left to add keys (--keys reserves some)");
  }

 private:
  [[nodiscard]] Plan plan_for(std::uint64_t keys) const {
    return plan_for_rows(std::max(keys, options_.keys.value_or(0)),
                         options_.rate.value_or(default_rate), format_.type, options_.prefer);
  }

  [[nodiscard]] Planner planner() const {
    return [this](std::uint64_t keys) { return plan_for(keys); };
  }

  void check_not_emptied() const {
    if (rows_ == 0) check_no_keys_lost(options_.target, options_.threads());
  }

  void save_plain(const Filter& filter, const std::string& room) {
    const Statistics statistics = check_promise(
        filter, options_.target,
        options_.keys ? "raise --keys, or leave it out to size the filter from the list"
                      : "reserve a little more with --keys");
    const WriterLock lock = take_turn(options_.target);
    check_not_emptied();
    save(filter, options_.target, format_.metadata);
    summarise(describe_saved(filter, statistics) + "; " + room);
  }

  void summarise(const std::string& contents) {
    reader_.summarise(
        fmt::format("{}: {} read; {}", options_.target, format_count(rows_, "row"), contents));
  }

  const Options& options_;
  KeyFormat format_;
  Plan reserved_;  // Planned first, so that a bad rate or count fails before any reading.
  Reader reader_;
  std::uint64_t rows_ = 0;
};

}  // namespace

ExitStatus run_build(const Options& options) {
  check_filter_replaceable(options.target);
  Build build(options);
  if (options.exact) {
    build.exact();
  } else if (options.keys) {
    build.plain_with_room();
  } else {
    build.plain_to_fit();
  }
  return ExitStatus::success;
}

}  // namespace blockbloom::cli
