// How match reads its LIST. The options for its INPUT say nothing about that.
#pragma once

#include <string>

#include "tools/cli/input/scan.h"

namespace blockbloom::cli {

struct ListOptions {
  ScanOptions scan;
  std::string rejects;
};

}  // namespace blockbloom::cli
