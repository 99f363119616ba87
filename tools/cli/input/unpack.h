// Gets at the text inside a stream, whatever it is packed in or encoded as.
#pragma once

#include <functional>

#include "tools/cli/input/stream.h"

namespace blockbloom::cli {

// Calls `visit` with the stream itself or, if it is compressed or an archive, with each file in it.
// `visit` reads that to its end. Throws InputError for damage, and for known formats that are no
// list: a filter or a workbook, say.
void for_each_unpacked(Stream& stream, const std::function<void(Stream&)>& visit);

}  // namespace blockbloom::cli
