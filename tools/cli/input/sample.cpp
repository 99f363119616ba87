#include "tools/cli/input/sample.h"

#include <algorithm>
#include <map>
#include <tuple>

namespace blockbloom::cli {
namespace {

constexpr std::size_t sample_rows = 100;

struct Mode {
  std::size_t value = 0;
  std::size_t rows = 0;
};

// The most common result of `measure`, and of equally common ones the greatest.
template <class Measure>
Mode mode_of(const std::vector<Row>& rows, Measure measure) {
  std::map<std::size_t, std::size_t> counts;
  for (const Row& row : rows) ++counts[measure(row)];
  Mode mode;
  for (const auto& [value, count] : counts) {
    if (count >= mode.rows) mode = {value, count};
  }
  return mode;
}

template <class Test>
std::size_t count_rows(const std::vector<Row>& rows, Test test) {
  return static_cast<std::size_t>(std::ranges::count_if(rows, test));
}

}  // namespace

Sample::Sample(std::string_view text, Dialect dialect, Comments comments)
    : text_(text), dialect_(dialect) {
  table_.split(text, dialect);
  table_.for_each_row(table_.rows(), [&](const Row& row) {
    const std::string_view line = without_spaces(row.span.in(text.data()));
    // Any usual separator will do, so that the samples of one text have the same rows.
    const bool is_cells =
        comments == Comments::hash_lines_but_not_cells &&
        starts_with_hash_cell(line, dialect.separator) &&
        (row.cells() > 1 || line.find_first_of(usual_separators) != std::string_view::npos);
    if (comments != Comments::none && line.starts_with('#') && !is_cells) {
      if (rows_.empty()) comment_ = row;
    } else if (row.filled_width(text.data()) > 0) {
      rows_.push_back(row);
    }
    return rows_.size() < sample_rows;
  });
  usual_width_ =
      mode_of(rows_, [&](const Row& row) { return row.filled_width(text.data()); }).value;
}

std::size_t Sample::rows_with_separator() const {
  return count_rows(rows_, [](const Row& row) { return row.cells() > 1; });
}

std::size_t Sample::rows_with_usual_cell_count() const {
  const Mode mode = mode_of(rows_, [](const Row& row) { return row.cells(); });
  return mode.value > 1 ? mode.rows : 0;
}

bool Sample::has_stray_quotes() const {
  return rows_.size() <
         2 * count_rows(
                 rows_,
                 [&](const Row& row) {
                   for (std::size_t i = 0; i < row.cells(); ++i) {
                     const std::string_view cell = row.cell(i).in(text_.data());
                     if (cell.find('"') != std::string_view::npos && !quoted_part(cell))
                       return true;
                   }
                   return false;
                 });
}

bool Sample::reads_as_punctuation() const {
  return dialect_.separator != '\t' &&
         rows_with_separator() <
             2 * count_rows(
                     rows_,
                     [&](const Row& row) { return row.cell(1).in(text_.data()).starts_with(' '); });
}

std::string Sample::unquoted_cell(const Row& row, std::size_t column) const {
  std::string cell(row.cell(column).size(), '\0');
  const char* end = copy_unquoted(row.cell(column).in(text_.data()), cell.data());
  cell.resize(static_cast<std::size_t>(end - cell.data()));
  return cell;
}

std::vector<const Sample*> likeliest(const std::vector<Sample>& samples) {
  std::size_t most_rows = 1;
  for (const Sample& sample : samples)
    most_rows = std::max(most_rows, sample.rows_with_separator());
  // Titles may have another separator than the table has, so a few rows more or less say little.
  const auto rank = [](const Sample& sample) {
    return std::tuple(!sample.has_stray_quotes(), sample.dialect().separator == '\t',
                      !sample.reads_as_punctuation(), sample.rows_with_usual_cell_count());
  };
  std::vector<const Sample*> best;
  for (const Sample& sample : samples) {
    if (4 * sample.rows_with_separator() < 3 * most_rows) continue;
    if (!best.empty() && rank(sample) > rank(*best.front())) best.clear();
    if (best.empty() || rank(sample) == rank(*best.front())) best.push_back(&sample);
  }
  return best;
}

}  // namespace blockbloom::cli
