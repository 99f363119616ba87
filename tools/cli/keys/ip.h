// --type ip. URLs and email addresses can hold an IP address too.
#pragma once

#include <string>
#include <string_view>

#include "tools/cli/keys/cause.h"

namespace blockbloom::cli {

// Appends one spelling for all those of an address, in brackets.
Cause append_ip_literal(std::string_view address, std::string& out);

}  // namespace blockbloom::cli
