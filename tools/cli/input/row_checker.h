// Holds rows to their text's format. Each cause names the option that would settle it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <string_view>
#include <utility>

#include "tools/cli/input/format.h"

namespace blockbloom::cli {

inline constexpr std::string_view ambiguous_bytes =
    "it is not UTF-8, and in GBK, Big5 or Shift JIS this separator or backslash could be half of a "
    "character: name the encoding with --encoding";
inline constexpr std::string_view json_is_no_table =
    "it is JSON Lines, which has no columns: take the keys out first, as with jq -r .NAME";

std::string table_needs_column(std::string_view row, char separator);

// Whether a byte that the dialect gives a meaning follows one that is not UTF-8.
bool splits_a_character(std::string_view row, Dialect dialect);

// What is wrong with a row. By default, nothing.
struct Verdict {
  std::string_view cause{};
  // The rows that follow are in doubt too, so the scan cannot go on.
  bool is_fatal = false;
  bool repeats_header = false;
};

class RowChecker {
 public:
  // For one chunk of whole rows, and the facts of its split.
  RowChecker(const TextFormat& format, const KeyTraits& keys, std::string_view text,
             const simd::text::Split& facts);

  // Whether something in the chunk calls for checking all its rows.
  [[nodiscard]] bool suspects_all() const { return suspects_all_; }
  // False for most rows, and quick. It is a value, so that a loop can keep it in registers.
  [[nodiscard]] auto suspicion() const {
    return [separators = suspects_all_ ? SIZE_MAX : width_ - 1,
            header_bytes = static_cast<std::uint32_t>(header_bytes_)](const Row& row) {
      return row.separators.size() != separators || row.span.size() == header_bytes;
    };
  }
  [[nodiscard]] Verdict check(const Row& row) const;

 private:
  [[nodiscard]] Verdict check_quotes(const Row& row) const;
  [[nodiscard]] Verdict check_against_header(const Row& row) const;
  [[nodiscard]] bool is_rows_without_quoting(std::string_view row, bool spans_lines) const;
  [[nodiscard]] std::string_view stray_separators() const;

  const TextFormat& format_;
  const KeyTraits& keys_;
  const char* text_;
  std::size_t width_;
  std::size_t header_bytes_;
  bool has_quotes_;
  bool suspects_all_;
};

// Watches the first rows of what is read as a list, in order, for a table whose column the user
// forgot to name. Titles may come first, so no one row can show that.
class TableLookout {
 public:
  TableLookout(const TextFormat& format, const ScanOptions& options, const KeyTraits& keys);

  // Takes whole rows. Returns the cause once one has tabs, or two in three have had the same number
  // of cells.
  std::string look_at(std::string_view text);
  // At the end of the text, the cause if its only row is a table's.
  [[nodiscard]] std::string finish() const { return rows_ == 1 ? first_row_cause_ : ""; }

 private:
  std::string separators_;
  bool has_comments_;
  bool allows_prose_;  // such as "Smith, John"
  // It has a header, or the other side of a match is a table.
  bool is_likely_;
  std::string first_row_cause_;
  std::size_t rows_ = 0;
  std::map<std::pair<char, std::size_t>, std::size_t> rows_by_shape_;
};

}  // namespace blockbloom::cli
