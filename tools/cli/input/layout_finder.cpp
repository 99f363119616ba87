#include "tools/cli/input/layout_finder.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <tuple>

#include "tools/cli/input/columns.h"
#include "tools/cli/input/sample.h"
#include "tools/cli/input/unicode.h"
#include "tools/cli/keys/ascii.h"

namespace blockbloom::cli {
namespace {

constexpr std::size_t max_titles = 20;
constexpr std::size_t max_title_bytes = 4096;

std::string separator_name(char separator) {
  return separator == '\t' ? "tab" : fmt::format("'{}'", separator);
}

// Whether a file's name has this extension, last or before one of compression.
bool has_extension(std::string_view path, std::string_view extension) {
  const std::string name = folded_name(path) + '.';
  return name.find(fmt::format(".{}.", extension), name.rfind('/') + 1) != std::string::npos;
}

// Whether a cell is plainly data and no column's name. Text can be either.
bool looks_like_key(std::string_view cell, const KeyTraits& keys) {
  if (keys.integer_keys) return has_digit(cell) && std::ranges::none_of(cell, ascii::is_letter);
  if (keys.type == KeyType::email) return ascii::has_any(cell, "@");
  return keys.has_comments && ascii::has_any(cell, ".:");
}

bool is_mostly_separated(const Sample& sample) {
  return 2 * sample.rows_with_separator() > sample.rows().size();
}

class LayoutFinder {
 public:
  LayoutFinder(std::string_view start, bool all_there_is, const std::string& name,
               const ScanOptions& options, const KeyTraits& keys)
      : padded_(std::string(start) + std::string(simd::text::padding, '\0')),
        text_(padded_.data(), start.size()),
        all_there_is_(all_there_is),
        name_(name),
        options_(options),
        keys_(keys),
        choice_(options.column) {
    std::optional<char> separator = take_separator_line();
    const bool key_may_be_later = choice_.is_named() || (!choice_.numbers().empty() &&
                                                         std::ranges::min(choice_.numbers()) > 0);
    const Comments comments = keys.has_comments && key_may_be_later
                                  ? Comments::hash_lines_but_not_cells
                                  : line_comments();
    if (options.separator) {
      has_other_separator_ =
          options.is_list &&
          !is_mostly_separated(Sample(text_, {Syntax::csv, *options.separator}, comments));
      if (!has_other_separator_) separator = options.separator;
    }
    is_declared_table_ = separator || has_extension(name, "csv") || has_extension(name, "tsv");
    const std::string_view candidates = separator ? std::string_view(&*separator, 1)
                                        : has_extension(name, "tsv") ? "\t,;|"
                                                                     : usual_separators;
    for (const char candidate : candidates) {
      samples_.emplace_back(text_, Dialect{Syntax::csv, candidate}, comments);
    }
  }

  std::optional<Layout> find() {
    if (choice_.is_whole_line() || samples_.front().rows().empty()) return as_lines();
    if (choice_.is_named()) return by_name();
    if (choice_.is_absent()) return without_column();
    const bool may_be_prose =
        has_other_separator_ && !is_declared_table_ && keys_.type == KeyType::text;
    if (!options_.only_for_tables || (table() != nullptr && !may_be_prose)) return by_number();
    if (const Sample* sample = mostly_separated();
        sample != nullptr && keys_.type == KeyType::text) {
      throw ColumnError(name_,
                        fmt::format("rows such as {} could be cells or whole keys: say --separator "
                                    "if it is a table, or else give --column a name",
                                    excerpt(text_of(first_wide_row(*sample)))));
    }
    return as_lines();
  }

 private:
  [[nodiscard]] Comments line_comments() const {
    return keys_.has_comments ? Comments::hash_lines : Comments::none;
  }
  [[nodiscard]] bool has_own_header() const { return options_.header && !options_.is_list; }

  // Excel's "sep=;".
  std::optional<char> take_separator_line() {
    std::string_view line = text_.substr(0, 16);
    line = line.substr(0, line.find_first_of("\r\n"));
    const std::size_t line_bytes = line.size();
    if (const std::optional<Quoted> quoted = quoted_part(line)) line = quoted->inner;
    if (line.size() != 5 || folded_name(line.substr(0, 4)) != "sep=" || line[4] == '"' ||
        std::isalnum(static_cast<unsigned char>(line[4])) != 0) {
      return std::nullopt;
    }
    origin_ = line_bytes;
    text_.remove_prefix(line_bytes);
    return line[4];
  }

  // The likeliest sample, if most rows have its separator.
  [[nodiscard]] const Sample* mostly_separated() const {
    const std::vector<const Sample*> best = likeliest(samples_);
    return !best.empty() && is_mostly_separated(*best[0]) ? best[0] : nullptr;
  }

  // The sample by which the text is a table of several columns, if it is one. Lines of text have
  // commas too, so it takes more evidence where the user has not said that it is.
  [[nodiscard]] const Sample* table() const {
    const Sample* sample = mostly_separated();
    if (sample == nullptr || is_declared_table_ || has_own_header()) return sample;
    if (sample->has_stray_quotes() || sample->reads_as_punctuation()) return nullptr;
    const std::size_t rows = sample->rows().size();
    const bool regular = rows > 1 && 3 * sample->rows_with_usual_cell_count() >= 2 * rows;
    return regular || !choice_.is_absent() ? sample : nullptr;
  }

  std::optional<Layout> without_column() {
    // An address may have a bar before its @, so the parser would take "1|ann@a.org" for one.
    if (const Sample* barred = mostly_separated();
        keys_.type == KeyType::email && barred != nullptr && barred->dialect().separator == '|' &&
        barred->usual_width() > 1) {
      refuse_table(*barred);
    }
    const Sample* sample = table();
    if (sample == nullptr) return is_declared_table_ ? as_one_column(samples_.front()) : as_lines();
    const bool is_text = keys_.type == KeyType::text && !is_declared_table_;
    if (sample->usual_width() == 1 && !is_text) return as_one_column(*sample);
    // The parsers of other types refuse a row of several cells, and know "1,000" from one.
    if (!is_declared_table_ && !is_text && keys_.type != KeyType::url) return as_lines();
    refuse_table(*sample);
  }

  [[noreturn]] void refuse_table(const Sample& sample) const {
    throw ColumnError(
        name_, fmt::format("it is a table, with {} between its columns ({}): choose one with "
                           "--column NAME or --column N, or whole lines with --column 0",
                           separator_name(sample.dialect().separator),
                           excerpt(text_of(first_wide_row(sample)))));
  }

  std::optional<Layout> as_one_column(const Sample& sample) {
    return under_titles(sample, {.dialect = sample.dialect(), .width = 1}, has_own_header());
  }

  std::optional<Layout> as_lines() {
    const bool quotes = is_declared_table_ && !choice_.is_whole_line();
    const Sample sample(text_, {quotes ? Syntax::csv : Syntax::lines}, line_comments());
    return under_titles(sample, {.dialect = sample.dialect()}, has_own_header());
  }

  std::optional<Layout> by_number() {
    const std::vector<const Sample*> best = likeliest(samples_);
    if (best.size() > 1) {
      throw ColumnError(
          name_,
          fmt::format("its columns could be separated by {} or by {}: say which with --separator",
                      separator_name(best[0]->dialect().separator),
                      separator_name(best[1]->dialect().separator)));
    }
    const Sample& sample = best.empty() ? samples_.front() : *best.front();
    const char separator = sample.dialect().separator;
    const std::size_t needed = std::ranges::max(choice_.numbers()) + 1;
    const std::size_t most = std::ranges::max(sample.rows(), {}, &Row::cells).cells();
    if (most < needed) {
      if (wants_more(sample)) return std::nullopt;
      throw ColumnError(name_, fmt::format("it has no column {}: its first rows have at most {} "
                                           "({}); name an unusual separator with --separator",
                                           needed, most, excerpt(text_of(first_wide_row(sample)))));
    }
    // These two are common inside the cells of a file with one column.
    if (needed == 1 && samples_.size() > 1 && (separator == ';' || separator == '|') &&
        2 * sample.rows_with_separator() < sample.rows().size()) {
      throw ColumnError(name_, fmt::format("only some rows have a {0}: say --separator {0} if it "
                                           "separates columns, or else --column 0",
                                           separator_name(separator)));
    }
    const std::size_t column = choice_.numbers().front();
    const bool has_header = has_own_header() || (options_.header && is_mostly_separated(sample) &&
                                                 !has_key(header_of(sample, column), column));
    return under_titles(sample, {.dialect = sample.dialect(), .columns = choice_.numbers()},
                        has_header);
  }

  std::optional<Layout> by_name() {
    struct Header {
      const Sample* sample;
      Row row;
      ColumnChoice::Match match;
      // A title may hold the name too, and a header by the wrong separator has too few cells.
      std::tuple<bool, std::int64_t, std::size_t> rank;
    };
    std::optional<Header> best;
    const auto consider = [&](const Sample& sample, const Row& row) {
      std::optional<ColumnChoice::Match> match = choice_.find_in(sample, row);
      if (!match) return;
      Header header{&sample,
                    row,
                    std::move(*match),
                    {sample.usual_width() > 1 && !sample.is_narrow(row),
                     -std::int64_t{row.span.begin}, row.cells()}};
      if (!best || header.rank > best->rank) best = std::move(header);
    };
    for (const Sample& sample : samples_) {
      if (sample.last_leading_comment()) consider(sample, *sample.last_leading_comment());
      for (const Row& row : leading_rows(sample)) consider(sample, row);
    }
    if (!best) {
      if (options_.only_for_tables && table() == nullptr) return as_lines();
      const Sample& sample = table() != nullptr ? *table() : samples_.front();
      if (wants_more(sample)) return std::nullopt;
      throw ColumnError(
          name_,
          fmt::format(
              "it has no column named {}: its header would be {}; --column also takes a number",
              excerpt(options_.column), excerpt(text_of(first_wide_row(sample)))));
    }
    if (best->match.ambiguous) {
      throw ColumnError(
          name_, line_of(best->row.span.begin),
          fmt::format("several columns are named {}: choose one with --header --column N",
                      excerpt(options_.column)));
    }
    Layout layout{.dialect = best->sample->dialect(), .columns = best->match.columns};
    if (best->row.cells() == 1) layout.dialect.separator = no_separator;
    // A list of one column is read as it is, and a word in it may happen to be the name.
    if (options_.only_for_tables && best->row.cells() == 1 &&
        best->row.span.begin > best->sample->rows().front().span.begin) {
      return as_lines();
    }
    return finish(*best->sample, std::move(layout), best->row, true);
  }

  // Finds titles and header where no name gives them away.
  std::optional<Layout> under_titles(const Sample& sample, Layout layout, bool has_header) {
    std::optional<Row> last;  // Of the rows above the data.
    if (has_header && !sample.rows().empty()) last = header_of(sample, layout.columns.front());
    if (keys_.integer_keys && (!has_header || sample.usual_width() == 1)) {
      std::optional<Row> last_without_digit;
      std::size_t count = 0;
      for (const Row& row : leading_rows(sample)) {
        if (row.span.size() > max_title_bytes) break;
        const bool has_no_key =
            text_of(row).starts_with('#') ||
            (sample.is_narrow(row) && row.cell(layout.columns.front()).size() == 0);
        if (!has_digit(text_of(row))) {
          last_without_digit = row;
        } else if (!has_no_key && !(has_header && count == 0)) {
          break;
        }
        ++count;
      }
      // So many are no title but a list of something else, which is an error at its first row.
      if (last_without_digit && count <= max_titles) last = last_without_digit;
    }
    return finish(sample, std::move(layout), last, has_header);
  }

  // The first wide row, unless that is data under a header such as "email,,," or "# id,email".
  [[nodiscard]] Row header_of(const Sample& sample, std::size_t column) const {
    const Row& wide = first_wide_row(sample);
    const std::optional<Row> above = &wide == sample.rows().data()
                                         ? sample.last_leading_comment()
                                         : std::optional(*std::prev(&wide));
    if (!above || above->cells() < wide.filled_width(text_.data())) return wide;
    if (!keys_.integer_keys && !keys_.has_comments && above->cell(column).size() > 0) {
      throw ColumnError(
          name_, line_of(above->span.begin),
          fmt::format("{} could be a title or the header: choose the column with --column NAME",
                      excerpt(text_of(*above))));
    }
    return has_key(wide, column) ? *above : wide;
  }

  [[nodiscard]] bool has_key(const Row& row, std::size_t column) const {
    return looks_like_key(row.cell(column).in(text_.data()), keys_);
  }

  // `last` is the last row above the data, which is the header if there is one.
  std::optional<Layout> finish(const Sample& sample, Layout layout, const std::optional<Row>& last,
                               bool has_header) {
    const std::size_t above = last ? last->span.end : 0;
    if (!all_there_is_ && (sample.rows().empty() || sample.rows().back().span.end <= above)) {
      return std::nullopt;
    }
    for (const Row& row : sample.rows()) {
      if (row.span.end > above) break;
      if (row.has_runaway_quote(text_.data()))
        throw InputError(name_, line_of(row.span.begin), unclosed_quote);
      if (has_header && row.span.end == above) break;
      layout.titles.push_back({name_, line_of(row.span.begin), excerpt(text_of(row))});
    }
    if (last && has_header) {
      layout.header.append(text_of(*last)).append(line_ending(text_, above));
      layout.width = std::min(layout.width, last->cells());
    }
    layout.data_offset = origin_ + above;
    layout.data_line = line_of(above);
    return layout;
  }

  static std::span<const Row> leading_rows(const Sample& sample) {
    return std::span(sample.rows()).first(std::min(sample.rows().size(), max_titles + 1));
  }

  static const Row& first_wide_row(const Sample& sample) {
    const std::span<const Row> rows = leading_rows(sample);
    const auto found =
        std::ranges::find_if(rows, [&](const Row& row) { return !sample.is_narrow(row); });
    return found != rows.end() ? *found : rows.front();
  }

  [[nodiscard]] bool wants_more(const Sample& sample) const {
    return !all_there_is_ && sample.rows().size() <= max_titles;
  }
  [[nodiscard]] std::string_view text_of(const Row& row) const { return row.span.in(text_.data()); }
  [[nodiscard]] std::uint64_t line_of(std::size_t offset) const {
    return 1 + count_line_ends(text_.substr(0, offset), Syntax::lines);
  }

  std::string padded_;
  std::string_view text_;
  std::size_t origin_ = 0;  // Of text_, in the stream.
  bool all_there_is_;
  const std::string& name_;
  const ScanOptions& options_;
  const KeyTraits& keys_;
  ColumnChoice choice_;
  bool is_declared_table_ = false;
  bool has_other_separator_ = false;  // A LIST that --separator does not fit.
  std::vector<Sample> samples_;
};

}  // namespace

std::optional<Layout> find_layout(std::string_view start, bool all_there_is,
                                  const std::string& name, const ScanOptions& options,
                                  const KeyTraits& keys) {
  return LayoutFinder(start, all_there_is, name, options, keys).find();
}

}  // namespace blockbloom::cli
