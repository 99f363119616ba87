#include "tools/cli/filter_files.h"

#include <algorithm>
#include <cmath>
#include <filesystem>

#include "tools/cli/key_format.h"
#include "tools/cli/output.h"
#include "tools/cli/quantities.h"

namespace blockbloom::cli {

std::string_view describe(FileKind kind) {
  switch (kind) {
    case FileKind::plain:
      return "a plain filter";
    case FileKind::exact:
      return "an exact filter";
    case FileKind::counting:
      return "a counting filter, which only the library changes";
    case FileKind::classic:
      return "a classic filter, which only the library changes";
    case FileKind::growing:
      return "a growing filter, the --state of dedup";
  }
  return "a filter of another kind";
}

std::string first_bytes(const std::string& path, std::size_t count) {
  const OwnedFile file(std::fopen(path.c_str(), "rb"));
  if (!file) fail_with_errno(path, "open");
  std::string bytes(count, '\0');
  bytes.resize(std::fread(bytes.data(), 1, count, file.get()));
  return bytes;
}

FileInfo read_filter_info(const std::string& path) {
  try {
    return read_info(path);
  } catch (const FormatError& error) {
    const std::string start = first_bytes(path, magic_bytes);
    if (has_magic(std::as_bytes(std::span(start)))) throw;
    fail("{}; 'blockbloom build' makes one from a list, and it is named before any input",
         error.what());
  }
}

KeyIndex open_exact(const std::string& path, const FileInfo& info, Threads threads) {
  // Copying a filter of this size costs about as much as 65,000 lookups without it. A larger one
  // is left to select(), since the input may be short.
  constexpr std::uint64_t most_copied_at_once = std::uint64_t{256} << 20;
  const bool is_small =
      info.plans.front().size_bytes() <= std::min(most_copied_at_once, usable_memory() / 2);
  return is_small ? FilterFile::map(path, threads).index() : KeyIndex::open(path, threads);
}

void check_unchanged(const std::string& path, const FileInfo& info) {
  const FileInfo now = read_info(path);
  if (now.scheme == info.scheme && now.metadata == info.metadata) return;
  fail("{}: was replaced while it was being opened; run the command again", path);
}

WriterLock take_turn(const std::string& path) {
  return WriterLock(path, [&] { note(path + ": waiting for another writer to finish"); });
}

BuilderOptions builder_options(const Options& options) {
  const auto target = std::filesystem::weakly_canonical(std::filesystem::absolute(options.target));
  return {.spill_directory = target.parent_path(),
          .memory_bytes = options.builder_memory(),
          .threads = options.threads()};
}

IndexBuilder builder_from(const std::string& path, const Options& options) {
  const KeyIndex index = KeyIndex::open(path, options.threads());
  IndexBuilder builder(index.key_kind(), index.scheme(), builder_options(options));
  builder.add(index);
  return builder;
}

Prefer preference_of(const Plan& plan) {
  return is_narrow(plan.layout()) ? Prefer::speed : Prefer::memory;
}

Planner keep_or_regrow(const Plan& old_plan) {
  return [old_plan](std::uint64_t keys) {
    const bool fits = keys <= old_plan.keys || old_plan.rate == 0;  // 0 promises nothing
    return fits ? old_plan : blockbloom::plan(keys, old_plan.rate, preference_of(old_plan));
  };
}

Statistics check_promise(const FilterView& filter, const std::string& path,
                         std::string_view remedy) {
  const Statistics statistics = filter.statistics();
  const Plan& plan = filter.plan();
  if (plan.rate == 0 || statistics.rate <= plan.rate) return statistics;
  fail(
      "{}: not written, because {} {} keys are too many for a filter made for {} at a "
      "false-positive rate of {}; {}",
      path, statistics.fill < 0.99 ? "about" : "over", format_estimate(statistics.estimated_keys),
      format_count(plan.keys), format_rate(plan.rate * lookups_a_row(filter.scheme())), remedy);
}

std::string describe_saved(const std::string& path, const IndexSummary& summary) {
  return fmt::format("{} in {}, exact", format_count(summary.keys, "key"),
                     format_size(std::filesystem::file_size(path)));
}

std::string describe_saved(const FilterView& filter, const Statistics& statistics) {
  return fmt::format("about {} keys in {}, false-positive rate at most {}",
                     format_estimate(std::round(statistics.estimated_keys)),
                     format_size(filter.size_bytes()),
                     format_rate(filter.plan().rate * lookups_a_row(filter.scheme())));
}

}  // namespace blockbloom::cli
