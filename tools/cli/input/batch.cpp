#include "tools/cli/input/batch.h"

#include <cstring>

#include "tools/cli/input/encoding.h"
#include "tools/cli/input/table.h"

namespace blockbloom::cli {

void Batch::append_rows(std::span<const std::uint32_t> rows, std::string& out) const {
  // Copies go in steps of a fixed size, which the text's padding and this slack allow.
  constexpr std::size_t step = 32;
  constexpr std::size_t longest_ending = 2;
  std::size_t most = step + rows.size() * longest_ending;
  for (const std::uint32_t row : rows) most += rows_[row].size();
  const std::size_t held = out.size();
  out.resize(held + most);

  // Locals, because stores of characters could alias the members.
  const std::string_view text = text_;
  const std::span<const Span> spans = rows_;
  char* to = out.data() + held;
  for (const std::uint32_t row : rows) {
    const Span span = spans[row];
    const std::size_t size = span.size() + line_ending(text, span.end).size();
    std::size_t done = 0;
    do {
      std::memcpy(to + done, text.data() + span.begin + done, step);
      done += step;
    } while (done < size);
    to += size;
    if (span.end == text.size()) to[-1] = '\n';
  }
  out.resize(static_cast<std::size_t>(to - out.data()));
  if (encoder_ != nullptr) encoder_->encode(out, held);
}

}  // namespace blockbloom::cli
