#include "tools/cli/input/row_checker.h"

#include <fmt/format.h>

#include <algorithm>

#include "tools/cli/input/cells.h"
#include "tools/cli/input/unicode.h"
#include "tools/cli/keys/ascii.h"
#include "tools/cli/keys/unicode.h"

namespace blockbloom::cli {
namespace {

constexpr std::string_view too_many_cells =
    "the row has more cells than the table has columns: put a cell that has a separator in quotes, "
    "check --separator and --quoting, or read whole lines with --column 0";
constexpr std::string_view too_few_cells =
    "the row has fewer cells than the first: if that is right, confirm the separator with "
    "--separator";
constexpr std::string_view another_separator =
    "the row has a separator that the first row lacks: say which one separates cells with "
    "--separator, or read whole lines with --column 0";
constexpr std::string_view ambiguous_quotes =
    "a quote here may enclose separators or line ends, or be an ordinary character: say which with "
    "--quoting csv or --quoting none";
constexpr std::string_view escaped_quote =
    "a backslash comes before a quote: give --quoting backslash if it escapes the quote, or else "
    "--quoting none or --quoting csv";
constexpr std::string_view reordered_header =
    "the header comes again with its columns in another order: give each table as a file of its "
    "own";

// Multi-byte encodings other than UTF-8 use the ASCII range from '@' on for second bytes.
bool may_be_second_byte(char c) { return c >= '@'; }

bool has_escaped_quote(std::string_view text) {
  return text.find('\\') != std::string_view::npos && text.find("\\\"") != std::string_view::npos;
}

// Calls visit(line) for each line that is not blank, until it returns false.
template <class Visit>
bool each_line(std::string_view text, Visit visit) {
  while (!text.empty()) {
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size() - 1);
    const std::string_view line = text.substr(0, end + 1);
    if (!ascii::trim(line).empty() && !visit(line.substr(0, line.find_first_of("\r\n"))))
      return false;
    text.remove_prefix(line.size());
  }
  return true;
}

}  // namespace

std::string table_needs_column(std::string_view row, char separator) {
  return fmt::format(
      "it is a table, with {} between its columns ({}): choose one with --column "
      "NAME or --column N, or whole lines with --column 0",
      separator_name(separator), excerpt(row));
}

bool splits_a_character(std::string_view row, Dialect dialect) {
  const bool escapes = dialect.quoting == Quoting::backslash;
  if (!escapes && !may_be_second_byte(dialect.separator)) return false;
  const auto is_split = [&](char first, char second) {
    return !ascii::is_ascii(first) && may_be_second_byte(second) &&
           (second == dialect.separator || (escapes && second == '\\'));
  };
  return std::ranges::adjacent_find(row, is_split) != row.end() && !unicode::is_utf8(row);
}

RowChecker::RowChecker(const TextFormat& format, const KeyTraits& keys, std::string_view text,
                       const simd::text::Split& facts)
    : format_(format),
      keys_(keys),
      text_(text.data()),
      width_(format.width),
      header_bytes_(format.width > 1 ? format.header_row().size() : 0),
      has_quotes_(facts.has_quotes) {
  const auto occurs = [&](char c) { return text.find(c) != std::string_view::npos; };
  const bool is_list = format.dialect.syntax != Syntax::csv;
  suspects_all_ =
      facts.has_quoted_line_end ||
      (format.quoting_is_assumed && has_quotes_ && (is_list || has_escaped_quote(text))) ||
      (width_ == 1 && std::ranges::any_of(format.other_separators, occurs)) ||
      (!format.columns.empty() && splits_a_character(text, format.dialect));
}

Verdict RowChecker::check(const Row& row) const {
  const std::string_view text = row.span.in(text_);
  if (const Verdict verdict = has_quotes_ ? check_quotes(row) : Verdict{}; !verdict.cause.empty()) {
    return verdict;
  }
  if (format_.columns.empty()) return {};
  if (suspects_all_ && splits_a_character(text, format_.dialect)) return {ambiguous_bytes};
  const std::size_t filled = row.filled_width(text_);
  if (filled == 0) return {};
  if (filled > width_ && format_.widths != Widths::any) return {too_many_cells};
  if (row.cells() == 1 && ascii::has_any(ascii::trim(text), format_.other_separators) &&
      !quoted_part(text, format_.dialect.quoting)) {
    return {another_separator};
  }
  if (row.cells() < width_ && format_.widths == Widths::exact) return {too_few_cells};
  return text.size() == header_bytes_ ? check_against_header(row) : Verdict{};
}

Verdict RowChecker::check_quotes(const Row& row) const {
  const std::string_view text = row.span.in(text_);
  const Quoting quoting = format_.dialect.quoting;
  if (text.find('"') == std::string_view::npos || quoting == Quoting::none) return {};
  if (format_.dialect.syntax != Syntax::csv) {
    // In a list, a quote that is left open may begin a cell of several lines.
    QuoteTracker quotes(usual_separators);
    for (const char c : text) quotes.take(c);
    return {quotes.inside() ? ambiguous_quotes : ""};
  }
  const bool spans_lines = ascii::has_any(text, "\r\n");
  bool has_stray_quote = false;
  bool runs_away = false;
  for (std::size_t i = 0; i < row.cells(); ++i) {
    const std::string_view cell = row.cell(i).in(text_);
    if (!ascii::has_any(cell, "\"") || quoted_part(cell, quoting)) continue;
    has_stray_quote = true;
    runs_away |= without_spaces(cell).starts_with('"') && ascii::has_any(cell, "\r\n");
  }
  if (format_.quoting_is_assumed && has_stray_quote && has_escaped_quote(text) &&
      (spans_lines || !format_.columns.empty())) {
    return {escaped_quote, spans_lines};
  }
  if (runs_away) return {unclosed_quote, true};
  if (format_.quoting_is_assumed && (spans_lines || row.cells() < width_) &&
      is_rows_without_quoting(text)) {
    return {ambiguous_quotes, spans_lines};
  }
  return {};
}

// Whether the text is whole rows of the table if its quotes are ordinary characters.
bool RowChecker::is_rows_without_quoting(std::string_view row) const {
  const std::size_t column = format_.columns.empty() ? 0 : format_.columns.front();
  std::size_t lines = 0;
  std::size_t keys = 0;
  bool is_spaced = false;
  const bool all_fit = each_line(row, [&](std::string_view line) {
    if (static_cast<std::size_t>(std::ranges::count(line, format_.dialect.separator)) + 1 != width_)
      return false;
    const Cells cells(line, format_.dialect.separator, Quoting::none);
    const std::string_view key = cells.at(column);
    keys += (takes_any_text(keys_) ? !key.empty() : looks_like_key(key, keys_)) ? 1U : 0U;
    if (lines++ == 0) is_spaced = cells.reads_as_punctuation;
    return cells.reads_as_punctuation == is_spaced;
  });
  return all_fit && keys >= std::min<std::size_t>(lines, 2);
}

// Tables that were joined end to end have their header again. As text, it would pass for a key.
Verdict RowChecker::check_against_header(const Row& row) const {
  const std::string_view text = row.span.in(text_);
  const std::string_view header = format_.header_row();
  if (text == header) return {.repeats_header = true};
  if (header.find(row.cell(0).in(text_)) == std::string_view::npos ||
      header.find(row.cell(1).in(text_)) == std::string_view::npos) {
    return {};
  }
  const Dialect dialect = format_.dialect;
  const bool reordered =
      std::ranges::is_permutation(Cells(text, dialect.separator, dialect.quoting).values,
                                  Cells(header, dialect.separator, dialect.quoting).values);
  return {reordered ? reordered_header : "", reordered};
}

std::string TableLookout::look_at(std::string_view text) {
  constexpr std::size_t watched_rows = 60;  // enough to outnumber the most titles
  std::string cause;
  each_line(text, [&](std::string_view line) {
    if (separators_.empty() || rows_ == watched_rows) return false;
    line = ascii::trim(line);
    if (has_comments_ && line.starts_with('#')) return true;
    ++rows_;
    for (const char separator : separators_) {
      if (line.find(separator) == std::string_view::npos) continue;
      const Cells cells(line, separator, Quoting::csv);
      if (cells.count == 1 || cells.has_stray_quote || (cells.reads_as_punctuation && !likely_))
        continue;
      const std::size_t alike = ++rows_by_shape_[{separator, cells.count}];
      if ((alike > 1 || likely_) && 3 * alike >= 2 * rows_)
        cause = table_needs_column(line, separator);
    }
    return cause.empty();
  });
  return cause;
}

}  // namespace blockbloom::cli
