// All that there is to know about reading one text. describe() works it out once, and every row is
// then held to it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tools/cli/input/scan.h"
#include "tools/cli/input/table.h"

namespace blockbloom::cli {

inline constexpr std::string_view byte_order_mark = "\uFEFF";
inline constexpr std::string_view usual_separators = ",\t;|";

// Which rows fit a table of a given width.
enum class Widths : std::uint8_t {
  any,      // the user named the separator, and there is no header
  at_most,  // in a wider row, a separator inside a cell has shifted the others
  exact,    // the separator was only inferred, and any other width puts it in doubt
};

struct TextFormat {
  Dialect dialect{};
  // The cells that make the key, counted from 0. None means the whole row.
  std::vector<std::size_t> columns{};
  std::size_t width = 1;
  // With the blank cells that end each row, if the header lacks them.
  std::size_t padded_width = 0;
  Widths widths = Widths::any;

  // What was assumed and not given, for later rows to contradict:
  // a row of one cell must have none of these outside quotes;
  std::string other_separators{};
  // quotes must leave no doubt that they are CSV's;
  bool quoting_is_assumed = false;
  // a whole row must not end inside what may be a quoted cell;
  bool refuses_open_quotes = false;
  // and the first rows of a list must not turn out to be a table by one of these.
  std::string table_separators{};

  // With its line ending; empty if there is none to print.
  std::string header{};
  std::vector<SkippedRow> titles{};
  // The line that the rows under titles and header start on.
  std::uint64_t data_line = 1;

  [[nodiscard]] std::string_view header_row() const {
    return std::string_view(header).substr(0, header.find_last_not_of("\r\n") + 1);
  }
};

}  // namespace blockbloom::cli
