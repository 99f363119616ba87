// The steps that commands share in opening, changing and saving a filter.
#pragma once

#include <string>
#include <string_view>

#include "blockbloom/builder.h"
#include "blockbloom/file.h"
#include "tools/cli/options.h"

namespace blockbloom::cli {

// "a plain filter", say.
std::string_view describe(FileKind kind);

// Up to `count` of them.
std::string first_bytes(const std::string& path, std::size_t count);

// As read_info(), with advice for one who named a list instead.
FileInfo read_filter_info(const std::string& path);

// An exact file, for select(). `info` is what read_filter_info() gave.
KeyIndex open_exact(const std::string& path, const FileInfo& info, Threads threads);

// Throws unless a file that was just opened is the one that `info` describes. Call it if `info`
// decides how rows become keys: the file can be replaced between the two readings.
void check_unchanged(const std::string& path, const FileInfo& info);

// Waits for other writers of `path`, and says so if there is one.
WriterLock take_turn(const std::string& path);

// Spills beside the target.
BuilderOptions builder_options(const Options& options);

// A builder that starts with the keys of an exact file.
IndexBuilder builder_from(const std::string& path, const Options& options);

// What a stored filter was planned for, as far as its layout tells.
Prefer preference_of(const Plan& plan);

// Keeps a filter's size while the keys fit, and regrows it at the same rate when they do not.
Planner keep_or_regrow(const Plan& old_plan);

// Throws, with `remedy`, if `filter` is past its promised rate and so must not be saved to `path`.
Statistics check_promise(const FilterView& filter, const std::string& path,
                         std::string_view remedy);

// For the summary: "1,000 keys in 9.2 KiB, exact", or the like for a plain filter.
std::string describe_saved(const std::string& path, const IndexSummary& summary);
std::string describe_saved(const FilterView& filter, const Statistics& statistics);

}  // namespace blockbloom::cli
