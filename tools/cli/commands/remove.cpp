#include "tools/cli/commands/commands.h"
#include "tools/cli/filter_files.h"
#include "tools/cli/quantities.h"
#include "tools/cli/reader.h"

namespace blockbloom::cli {

ExitStatus run_remove(const Options& options) {
  const std::string& path = options.target;
  const WriterLock lock = take_turn(path);
  const FileInfo info = read_filter_info(path);
  if (info.kind != FileKind::exact) {
    fail(
        "{}: is {}; its keys share bits, so removing one could lose others; build it with --exact "
        "to remove keys",
        path, describe(info.kind));
  }
  check_replaceable(path);
  const KeyFormat format = recorded_format(path, info, options);
  Reader reader(options, format, options.inputs, /*prints_rows=*/false);

  IndexBuilder builder = builder_from(path, options);
  check_unchanged(path, info);
  reader.read_keys([&](const Keys& keys) { builder.remove(keys); });
  const IndexSummary saved = builder.save(path, keep_or_regrow(info.plans.front()), info.metadata);
  reader.summarise(fmt::format("{}: {} removed, {} absent; now {}", path,
                               format_count(saved.removed, "key"), format_count(saved.absent),
                               describe_saved(path, saved)));
  return ExitStatus::success;
}

}  // namespace blockbloom::cli
