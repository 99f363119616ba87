// What the input side asks of ICU.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "tools/cli/input/stream.h"

namespace blockbloom::cli {

// Drops a byte-order mark from what is ahead in `stream`. For UTF-16 and UTF-32, returns the rest
// as UTF-8; otherwise null, and `stream` itself is the text.
std::unique_ptr<Stream> decode_by_byte_order_mark(Stream& stream);

// A column's name without differences of letter case, Unicode form or space around it.
std::string folded_name(std::string_view name);

// Valid UTF-8 with no control characters, cut short if long: safe to print on a terminal.
std::string printable(std::string_view text);

inline std::string excerpt(std::string_view text) { return '"' + printable(text) + '"'; }

}  // namespace blockbloom::cli
