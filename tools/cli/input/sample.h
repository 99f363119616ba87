// The first rows of a text, and what they say about its separator.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "tools/cli/input/table.h"

namespace blockbloom::cli {

inline constexpr std::string_view usual_separators = ",\t;|";

enum class Comments : std::uint8_t {
  none,
  hash_lines,
  // For a key that may be in a later column: see starts_with_hash_cell().
  hash_lines_but_not_cells,
};

// The first rows of a text in one dialect, without blank ones.
class Sample {
 public:
  // `text` has simd::text::padding after it, and outlives the sample.
  Sample(std::string_view text, Dialect dialect, Comments comments);

  [[nodiscard]] Dialect dialect() const { return dialect_; }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }
  // The last comment line above the first row, where some lists name their columns.
  [[nodiscard]] const std::optional<Row>& last_leading_comment() const { return comment_; }

  // The most common number of cells in a row, without blank ones at its end.
  [[nodiscard]] std::size_t usual_width() const { return usual_width_; }
  // Whether a row is too short to be the header of this table.
  [[nodiscard]] bool is_narrow(const Row& row) const {
    return 2 * row.filled_width(text_.data()) <= usual_width_;
  }

  // Evidence for the separator.
  [[nodiscard]] std::size_t rows_with_separator() const;
  [[nodiscard]] std::size_t rows_with_usual_cell_count() const;
  // Whether most rows have a quote that neither opens nor closes a cell, as JSON does.
  [[nodiscard]] bool has_stray_quotes() const;
  // Whether a space follows it in most rows, as in "Smith, John".
  [[nodiscard]] bool reads_as_punctuation() const;

  [[nodiscard]] std::string unquoted_cell(const Row& row, std::size_t column) const;

 private:
  std::string_view text_;
  Dialect dialect_;
  Table table_;
  std::vector<Row> rows_;
  std::optional<Row> comment_;
  std::size_t usual_width_ = 0;
};

// Of samples of one text by different separators, those that explain it best: none if no separator
// occurs, and several if the text is ambiguous.
std::vector<const Sample*> likeliest(const std::vector<Sample>& samples);

}  // namespace blockbloom::cli
