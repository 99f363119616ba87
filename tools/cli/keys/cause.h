#pragma once

#include <string_view>

namespace blockbloom::cli {

// Why a cell is unreadable and what to do about it, as a string literal. Empty for success.
using Cause = std::string_view;

}  // namespace blockbloom::cli
