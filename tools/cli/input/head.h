// The first rows of a text. Each is read only when it is asked for, so a slow pipe is kept waiting
// for no more rows than a decision needs, and no decision depends on how the bytes arrived.
#pragma once

#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <string_view>

#include "tools/cli/input/format.h"
#include "tools/cli/input/stream.h"

namespace blockbloom::cli {

struct HeadRow {
  std::string text;  // without its line ending
  std::size_t end;   // in the stream's ahead()
  std::uint64_t line;
  bool follows_blank;
};

class Head {
 public:
  enum class Comments : std::uint8_t {
    none,
    hash_lines,
    // For a key that may be in a later column: see starts_with_hash_cell().
    hash_lines_but_not_cells,
  };

  // Drops Excel's "sep=;" line, whose separator counts unless `separator` is given.
  Head(Stream& text, std::optional<char> separator, Quoting quoting, Comments comments);

  // Blank rows and comments are not counted. Null past the end of the text.
  const HeadRow* row(std::size_t index);
  // The last comment above row 0, where some lists name their columns.
  const HeadRow* comment();

  [[nodiscard]] bool separator_is_given() const { return separators_.size() == 1; }
  // The one that was given, or else the usual ones.
  [[nodiscard]] std::string_view separators() const { return separators_; }

  // Takes the rows up to `last` out of the stream, as titles; or `last` itself as the header.
  void drop_through(const HeadRow& last, bool is_header, TextFormat& format);
  // The line that the stream is at.
  [[nodiscard]] std::uint64_t first_line() const { return first_line_; }

 private:
  std::optional<char> byte_at(std::size_t offset);
  std::optional<HeadRow> read_row();
  [[nodiscard]] bool is_comment(std::string_view row) const;

  Stream& text_;
  std::string separators_{usual_separators};
  Quoting quoting_;
  Comments comments_;
  std::deque<HeadRow> rows_;
  std::optional<HeadRow> comment_;
  std::size_t offset_ = 0;  // of the next row, or of the line ending before it
  std::uint64_t line_ = 1;
  std::uint64_t first_line_ = 1;
};

// Throws InputError if `start`, which begins `offset` bytes into a text, shows it to be binary.
void refuse_binary(std::string_view name, std::string_view start, std::size_t offset);

}  // namespace blockbloom::cli
