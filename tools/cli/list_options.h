// How match reads its LIST, where that differs from its INPUT.
#pragma once

#include <optional>
#include <string>

namespace blockbloom::cli {

struct ListOptions {
  std::optional<std::string> column;
};

}  // namespace blockbloom::cli
