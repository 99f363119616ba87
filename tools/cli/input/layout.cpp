#include "tools/cli/input/layout.h"

#include <algorithm>
#include <chrono>

#include "tools/cli/input/layout_finder.h"

namespace blockbloom::cli {
namespace {

void refuse_binary(const Stream& text) {
  if (text.ahead().substr(0, 4096).find('\0') != std::string_view::npos) {
    throw InputError(text.name(),
                     "it has NUL bytes, so it is binary, or UTF-16 without a byte-order mark: save "
                     "it as UTF-8 text, or use --type bytes");
  }
}

Layout read_raw_layout(Stream& text, bool has_header) {
  Layout layout{.dialect = {Syntax::raw_lines}};
  if (!has_header) return layout;
  std::size_t end = 0;
  while ((end = std::min(text.ahead().find('\n', end), text.ahead().size())) ==
             text.ahead().size() &&
         end <= max_row_bytes && text.look_further()) {
  }
  if (end > max_row_bytes) throw InputError(text.name(), 1, row_too_long);
  if (text.ahead().empty()) return layout;
  layout.header.append(text.ahead().substr(0, end)).push_back('\n');
  layout.data_line = 2;
  text.skip(std::min(end + 1, text.ahead().size()));
  return layout;
}

}  // namespace

bool takes_raw_lines(const ScanOptions& options, const KeyTraits& keys) {
  return keys.type == KeyType::bytes && (options.column.empty() || options.column == "0");
}

Layout read_layout(Stream& text, const ScanOptions& options, const KeyTraits& keys) {
  if (takes_raw_lines(options, keys))
    return read_raw_layout(text, options.header && !options.is_list);
  using Clock = std::chrono::steady_clock;
  // A slow pipe's first rows are held back this long at most, for more evidence.
  constexpr auto patience = std::chrono::milliseconds(100);
  constexpr std::size_t most_bytes = 2 * max_row_bytes;
  for (std::size_t wanted = 64 << 10;;) {
    const Clock::time_point deadline = Clock::now() + patience;
    while (text.ahead().size() <= wanted && text.ready_by(deadline) && text.look_further()) {
    }
    if (keys.type != KeyType::bytes) refuse_binary(text);
    std::string_view start = text.ahead().substr(0, wanted);
    const bool is_whole = text.ended() && start.size() == text.ahead().size();
    if (!is_whole) {
      if (start.ends_with('\r')) start.remove_suffix(1);  // An LF may follow.
      start = start.substr(0, find_last_line_end(start) + 1);
    }
    const bool is_full = text.ahead().size() > wanted;
    const bool all_there_is = is_whole || (is_full && wanted >= most_bytes);
    if (auto layout = find_layout(start, all_there_is, text.name(), options, keys)) {
      text.skip(layout->data_offset);
      return std::move(*layout);
    }
    if (is_full) {
      wanted *= 2;
    } else {
      text.look_further();
    }
  }
}

}  // namespace blockbloom::cli
