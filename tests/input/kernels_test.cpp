// Holds every target's text kernels to byte-by-byte versions.

#include "simd/text/kernels.h"

#include "simd/text/layouts.h"
#include "tests/library/support.h"

namespace blockbloom::simd::text {
namespace {

using test::all_kernels;

class TextKernels : public test::OnEveryKernel {
 protected:
  static const Kernels& kernels() { return kernels_named(GetParam()); }

  // Some of the alphabet only, so that long rows, long runs of spaces and rare quotes all come up.
  std::string random_text(std::size_t size, std::string_view alphabet) {
    std::string letters;
    for (const char c : alphabet)
      letters.append(random_() % 3 == 0 ? random_() % 40 : random_() % 2, c);
    letters += alphabet[random_() % alphabet.size()];
    std::string text(size, ' ');
    for (char& c : text) c = letters[random_() % letters.size()];
    return text;
  }

  std::mt19937_64 random_{1};
};
RUN_ON_EVERY_KERNEL(TextKernels);

constexpr std::string_view syntax_characters = "\n\r\", a\x8A\\";
constexpr std::array quotings = {Quoting::csv, Quoting::none, Quoting::backslash};

struct Expected {
  std::vector<Span> rows;
  std::vector<std::uint32_t> separators;
  std::size_t line_ends = 0;
  std::size_t last_line_end = std::string_view::npos;
  bool has_quoted_line_end = false;
  bool inside = false;
};

Expected split_plainly(std::string_view text, Dialect dialect) {
  const bool csv = dialect.syntax == Syntax::csv;
  Expected split;
  bool may_open = true;
  bool escaped = false;
  std::uint32_t begin = 0;
  for (std::uint32_t i = 0; i < text.size(); ++i) {
    const char c = text[i];
    const bool cr_ends = dialect.syntax != Syntax::raw_lines;
    const bool ends = c == '\n' || (cr_ends && c == '\r');
    if (ends && !(cr_ends && c == '\n' && i > 0 && text[i - 1] == '\r')) ++split.line_ends;
    const bool escapes = csv && dialect.quoting == Quoting::backslash && c == '\\' && !escaped;
    if (std::exchange(escaped, escapes)) continue;
    if (split.inside) {
      split.has_quoted_line_end |= ends;
      split.inside = c != '"';
    } else if (ends) {
      if (begin < i) split.rows.push_back({begin, i});
      begin = i + 1;
      split.last_line_end = i;
      may_open = true;
    } else if (csv && c == dialect.separator) {
      split.separators.push_back(i);
      may_open = true;
    } else if (csv && dialect.quoting != Quoting::none && c == '"' && may_open) {
      split.inside = true;
    } else if (c != ' ') {
      may_open = false;
    }
  }
  if (begin < text.size()) split.rows.push_back({begin, static_cast<std::uint32_t>(text.size())});
  return split;
}

TEST_P(TextKernels, SplitAsAPlainScannerDoes) {
  for (std::size_t round = 0; round < 3000; ++round) {
    const std::size_t size = round % 300;
    const std::string padded = random_text(size + padding, syntax_characters);
    const std::string_view text(padded.data(), size);
    for (const Dialect dialect :
         {Dialect{Syntax::raw_lines}, Dialect{Syntax::lines}, Dialect{Syntax::csv},
          Dialect{Syntax::csv, ','}, Dialect{Syntax::csv, ' '},
          Dialect{Syntax::csv, ',', Quoting::none},
          Dialect{Syntax::csv, ',', Quoting::backslash}}) {
      std::vector<Span> rows((size + 1) / 2 + padding);
      std::vector<std::uint32_t> separators(size + padding);
      const Split split = kernels().split(text, dialect, rows.data(), separators.data());
      rows.resize(split.rows);
      separators.resize(split.separators);
      const Expected expected = split_plainly(text, dialect);
      ASSERT_TRUE(rows == expected.rows) << text;
      ASSERT_EQ(separators, expected.separators) << text;
      ASSERT_EQ(split.line_ends, expected.line_ends) << text;
      ASSERT_EQ(split.has_quoted_line_end, expected.has_quoted_line_end) << text;
      ASSERT_EQ(split.ends_in_quotes, expected.inside) << text;
    }
  }
}

TEST_P(TextKernels, FindEachRareByteAnywhereInTheText) {
  for (std::size_t round = 0; round < 256 * 20; ++round) {
    const std::size_t size = random_() % 200;
    const std::size_t at = random_() % (size + 10);
    const auto byte = static_cast<std::uint8_t>(round);
    std::string padded(size + padding, 'a');
    padded[at] = static_cast<char>(byte);
    std::vector<Span> rows(size + padding);
    const RareBytes expected{byte == '"', byte == '\t', byte == '\\', byte >= 0x80,
                             byte < '\t' || byte > 0xFC};
    ASSERT_TRUE(kernels().split({padded.data(), size}, {}, rows.data(), nullptr).has ==
                (at < size ? expected : RareBytes{}))
        << int{byte} << " at " << at << " of " << size;
  }
}

TEST_P(TextKernels, FindTheLastLineEndWhereverTheTextIsCut) {
  for (std::size_t round = 0; round < 3000; ++round) {
    const std::string text = random_text(400 + padding, syntax_characters);
    const Dialect dialect{Syntax::csv, ',', quotings[round % quotings.size()]};
    QuoteState state;
    for (std::size_t begin = 0, end = 0; (end += random_() % 150) <= 400; begin = end) {
      const std::size_t last = split_plainly(text.substr(0, end), dialect).last_line_end;
      const bool in_piece = last != std::string_view::npos && last >= begin;
      ASSERT_EQ(kernels().last_csv_line_end({&text[begin], end - begin}, dialect, state),
                in_piece ? last - begin : std::string_view::npos)
          << text;
    }
  }
}

TEST_P(TextKernels, ReadDigitsAsStoullDoes) {
  std::size_t numbers = 0;
  for (std::size_t round = 0; round < 2000; ++round) {
    std::string padded = random_text(600 + 2 * padding, "0123456789");
    for (std::size_t i = 0; i < round % 20; ++i)
      padded[random_() % padded.size()] = static_cast<char>(random_());
    const char* text = padded.data() + padding;
    std::vector<Span> cells(round % 40);
    for (Span& cell : cells) {
      cell.begin = static_cast<std::uint32_t>(random_() % 300);
      // A length is not to be taken modulo 256.
      cell.end =
          cell.begin + static_cast<std::uint32_t>(random_() % 20 + (random_() % 10 == 0 ? 256 : 0));
    }
    std::vector<std::uint64_t> values(cells.size() + padding);
    std::vector<std::uint32_t> shapes(cells.size() + padding);
    kernels().read_digits(text, cells, values.data(), shapes.data());
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::string cell(cells[i].in(text));
      const bool is_number = !cell.empty() && cell.size() <= max_digits &&
                             cell.find_first_not_of("0123456789") == std::string::npos;
      ASSERT_EQ(shapes[i] / heads, is_number ? cell.size() : 0) << cell;
      if (!is_number) continue;
      ++numbers;
      ASSERT_EQ(values[i], std::stoull(cell));
      if (cell.size() >= head_digits) {
        ASSERT_EQ(shapes[i] % heads, std::stoull(cell.substr(0, head_digits)));
      }
    }
  }
  EXPECT_GT(numbers, 10'000U);
}

// Adds the layout of a pattern in which each 0 stands for any digit.
void add_layout(LayoutTable& table, std::string_view pattern) {
  std::uint16_t& first = table.buckets.at(LayoutTable::bucket(pattern));
  Layout layout{.next = first,
                .size = static_cast<std::uint8_t>(pattern.size()),
                .digits = static_cast<std::uint8_t>(std::ranges::count(pattern, '0')),
                .plus = pattern.starts_with('+'),
                .parts = {}};
  for (Layout::Part& part : layout.parts) {
    part.range.fill(0xFF);
    part.picks.fill(Layout::no_pick);
  }
  for (std::size_t i = 0, slot = max_digits - layout.digits; i < pattern.size(); ++i) {
    Layout::Part& part = layout.parts.at(i / Layout::part_bytes);
    const auto place = static_cast<std::uint8_t>(i % Layout::part_bytes);
    part.low.at(place) = static_cast<std::uint8_t>(pattern[i]);
    part.range.at(place) = pattern[i] == '0' ? 9 : 0;
    if (pattern[i] == '0') part.picks.at(slot++) = place;
  }
  first = static_cast<std::uint16_t>(table.layouts.size());
  table.layouts.push_back(layout);
}

TEST_P(TextKernels, PickTheDigitsOfKnownLayoutsAndNoOthers) {
  const std::vector<std::string> patterns = {"+0 (000) 000-0000", "000-000-0000", "000.000.0000",
                                             "+00  --  000  --  000  --  000  --  000  --  00"};
  LayoutTable table;
  for (const std::string& pattern : patterns) add_layout(table, pattern);
  for (std::size_t round = 0; round < 2000; ++round) {
    std::string cell = patterns[round % patterns.size()];
    std::string digits;
    for (char& c : cell) {
      if (c == '0') digits += c = static_cast<char>('0' + random_() % 10);
    }
    if (round % 3 == 0) {
      cell[random_() % cell.size()] = random_() % 2 == 0 ? '/' : ':';
      digits.clear();
    }
    const std::size_t size = cell.size();
    cell += random_text(padding, "0 9-\n");
    const std::string_view view(cell.data(), size);
    char text[max_digits] = {};
    Span number{};
    bool plus = false;
    kernels().pick_digits({&view, 1}, table, text, &number, &plus);
    ASSERT_EQ(number.in(text), digits) << view;
    ASSERT_EQ(plus, !digits.empty() && cell[0] == '+');
  }
}

}  // namespace
}  // namespace blockbloom::simd::text
