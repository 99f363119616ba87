// How rows become keys, and how a file records that, so that no flag needs repeating.
#pragma once

#include <cstdint>
#include <string>

#include "blockbloom/file.h"
#include "tools/cli/options.h"

namespace blockbloom::cli {

struct KeyFormat {
  KeyType type = KeyType::text;
  std::string region;
  // What to save with the filter.
  KeyScheme scheme;
  Metadata metadata;

  [[nodiscard]] IndexKeys index_keys() const {
    return traits_of(type).integer_keys ? IndexKeys::numbers : IndexKeys::strings;
  }
};

// For a new filter, from --type, --region and --seed.
KeyFormat new_format(const Options& options);

// For more keys of the filter at `path`. Throws if the options contradict it; only --region may
// differ. Notes if its phone numbers were read by other rules.
KeyFormat recorded_format(const std::string& path, const FileInfo& info, const Options& options);

// Makes `metadata` true of a file that also has the keys that `other` came with.
void combine_metadata(Metadata& metadata, const Metadata& other);

// The filter for `keys` that gives a false hit for at most `rate` of the rows probed.
Plan plan_for_rows(std::uint64_t keys, double rate, KeyType type, Prefer prefer);

// The most look-ups that probe makes for one row, in a filter with this label.
double lookups_a_row(const KeyScheme& scheme);

}  // namespace blockbloom::cli
