#pragma once

#include <optional>

#include "tools/cli/options.h"
#include "tools/cli/output.h"

namespace blockbloom::cli {

struct Invocation {
  ExitStatus (*run)(const Options&) = nullptr;
  Options options;
};

// Nothing if the arguments asked for the help or the version, which it has then printed. Throws
// Error.
std::optional<Invocation> parse_command_line(int argc, const char* const* argv);

}  // namespace blockbloom::cli
