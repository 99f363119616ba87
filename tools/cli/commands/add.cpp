#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_files.h"
#include "tools/cli/quantities.h"
#include "tools/cli/reader.h"

namespace blockbloom::cli {

ExitStatus run_add(const Options& options) {
  const std::string& path = options.target;
  const WriterLock lock = take_turn(path);
  const FileInfo info = read_filter_info(path);
  if (info.kind != FileKind::plain && info.kind != FileKind::exact) {
    fail("{}: is {}; add takes a file from build", path, describe(info.kind));
  }
  check_replaceable(path);
  const KeyFormat format = recorded_format(path, info, options);
  Reader reader(options, format, options.inputs, /*prints_rows=*/false);

  if (info.kind == FileKind::exact) {
    IndexBuilder builder = builder_from(path, options);
    check_unchanged(path, info);
    const std::uint64_t rows = reader.read_keys([&](const Keys& keys) { builder.add(keys); });
    const IndexSummary saved =
        builder.save(path, keep_or_regrow(info.plans.front()), format.metadata);
    reader.summarise(fmt::format("{}: {} read, {}; now {}", path, format_count(rows, "row"),
                                 format_count(saved.keys - info.keys.value_or(0), "new key"),
                                 describe_saved(path, saved)));
    return ExitStatus::success;
  }

  auto filter = load<Filter>(path, options.threads());
  check_unchanged(path, info);
  const std::uint64_t rows =
      reader.read_keys([&](const Keys& keys) { filter.insert_concurrently(keys); });
  const Statistics statistics = check_promise(
      filter, path,
      "a plain filter cannot grow, so build it again from all its lists, with --keys to reserve "
      "room or with --exact");
  save(filter, path, format.metadata);
  reader.summarise(fmt::format("{}: {} read; now {}", path, format_count(rows, "row"),
                               describe_saved(filter, statistics)));
  return ExitStatus::success;
}

}  // namespace blockbloom::cli
