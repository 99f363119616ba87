#include <algorithm>
#include <vector>

#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_files.h"
#include "tools/cli/key_format.h"
#include "tools/cli/overwrite.h"
#include "tools/cli/quantities.h"

namespace blockbloom::cli {
namespace {

void check_mergeable(const std::string& path, const FileInfo& info, const std::string& first_path,
                     const FileInfo& first) {
  if (info.kind != FileKind::plain && info.kind != FileKind::exact) {
    fail("{}: is {}; merge takes files from build", path, describe(info.kind));
  }
  if (info.kind != first.kind) {
    fail("{}: is {}, but {} is {}; build both with --exact, or both without", path,
         describe(info.kind), first_path, describe(first.kind));
  }
  const auto label = parse_label(info.scheme.type);
  const auto first_label = parse_label(first.scheme.type);
  if (label && first_label && label->type == first_label->type &&
      label->rules != first_label->rules) {
    const bool is_older = label->rules == KeyRules::v1;
    fail(
        "{0}: has keys of version 1, and {1} of version 2, which reads some spellings differently; "
        "build {0} again from its lists, or put the lists of {1} into it with 'blockbloom add'",
        is_older ? path : first_path, is_older ? first_path : path);
  }
  if (info.scheme.type != first.scheme.type) {
    fail("{}: has keys of type '{}', but {} of type '{}'; build both with the same --type", path,
         info.scheme.type, first_path, first.scheme.type);
  }
  if (info.scheme.seed != first.scheme.seed) {
    fail("{}: has another seed than {}; build both with the same --seed", path, first_path);
  }
  const Plan& plan = info.plans.front();
  const Plan& first_plan = first.plans.front();
  const bool same_layout = plan.layout() == first_plan.layout();
  if (info.kind == FileKind::plain && (plan.blocks != first_plan.blocks || !same_layout)) {
    fail(
        "{}: differs in {} from {}; build every part with the same --fpr and --prefer, and with "
        "--keys for their total, or with --exact",
        path, same_layout ? "size" : "size or layout", first_path);
  }
}

// The lowest rate that any of the files promised, with the largest capacity that any of them had.
// It is for speed if any of them was.
Plan strictest_plan(std::span<const FileInfo> infos) {
  std::uint64_t keys = 0;
  std::optional<double> rate;
  Prefer prefer = Prefer::memory;
  for (const FileInfo& info : infos) {
    const Plan& plan = info.plans.front();
    keys = std::max(keys, plan.keys);
    if (plan.rate > 0) rate = std::min(plan.rate, rate.value_or(1));
    if (preference_of(plan) == Prefer::speed) prefer = Prefer::speed;
  }
  return blockbloom::plan(keys, rate.value_or(default_rate), prefer);
}

std::string merge_exact(std::span<const FileInfo> infos, const Metadata& metadata,
                        const Options& options) {
  IndexBuilder builder(*infos.front().index_keys, infos.front().scheme, builder_options(options));
  std::uint64_t keys = 0;
  for (std::size_t i = 0; i < infos.size(); ++i) {
    const KeyIndex index = KeyIndex::open(options.inputs[i], options.threads());
    check_unchanged(options.inputs[i], infos[i]);
    builder.add(index);
    keys += index.size();
  }
  if (keys == 0) check_no_keys_lost(options.target, options.threads());
  return describe_saved(
      options.target,
      builder.save(options.target, keep_or_regrow(strictest_plan(infos)), metadata));
}

std::string merge_plain(std::span<const FileInfo> infos, const Metadata& metadata,
                        const Options& options) {
  Filter filter(infos.front().plans.front(), infos.front().scheme);
  for (std::size_t i = 0; i < infos.size(); ++i) {
    merge_file(filter, options.inputs[i], options.threads());
    check_unchanged(options.inputs[i], infos[i]);
  }
  const Statistics statistics = check_promise(
      filter, options.target, "build every part with --keys for their total, or with --exact");
  if (statistics.fill == 0) check_no_keys_lost(options.target, options.threads());
  save(filter, options.target, metadata);
  return describe_saved(filter, statistics);
}

}  // namespace

ExitStatus run_merge(const Options& options) {
  const WriterLock lock = take_turn(options.target);
  check_filter_replaceable(options.target);
  std::vector<FileInfo> infos;
  for (const std::string& path : options.inputs) {
    infos.push_back(read_filter_info(path));
    check_mergeable(path, infos.back(), options.inputs.front(), infos.front());
  }
  Metadata metadata = infos.front().metadata;
  for (const FileInfo& info : infos) combine_metadata(metadata, info.metadata);

  const auto merge = infos.front().kind == FileKind::exact ? merge_exact : merge_plain;
  note(fmt::format("{}: {} merged; {}", options.target, format_count(infos.size(), "file"),
                   merge(infos, metadata, options)));
  return ExitStatus::success;
}

}  // namespace blockbloom::cli
