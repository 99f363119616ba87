// The rules for separators, titles and headers.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "tools/cli/input/layout.h"

namespace blockbloom::cli {

// Finds the layout from whole lines at the start of the text called `name`. It gives up, to be
// tried again with more, if they do not reach the data and are not `all_there_is`. Throws as
// read_layout() does.
std::optional<Layout> find_layout(std::string_view start, bool all_there_is,
                                  const std::string& name, const ScanOptions& options,
                                  const KeyTraits& keys);

}  // namespace blockbloom::cli
