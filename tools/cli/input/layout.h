// Works out from its first rows how a text is laid out: separator, titles, header and key columns.
#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <vector>

#include "tools/cli/input/scan.h"
#include "tools/cli/input/stream.h"
#include "tools/cli/input/table.h"

namespace blockbloom::cli {

struct Layout {
  Dialect dialect;
  // For CSV, the cells that make the key, counted from 0.
  std::vector<std::size_t> columns{0};
  // The most cells that a row may fill. With more, a separator in one has shifted the others.
  std::size_t width = SIZE_MAX;
  // With its line ending; empty if there is none to print.
  std::string header{};
  std::vector<SkippedRow> titles{};
  // Where the rows under titles and header start.
  std::size_t data_offset = 0;
  std::uint64_t data_line = 1;

  [[nodiscard]] std::string_view header_row() const {
    return std::string_view(header).substr(0, header.find_last_not_of("\r\n") + 1);
  }
};

// Whether lines are keys just as they are: no decoding, no quotes, and only LF ends them.
bool takes_raw_lines(const ScanOptions& options, const KeyTraits& keys);

// Leaves `text` at the first row of data. Throws InputError if the layout is unclear, or does not
// suit the options.
Layout read_layout(Stream& text, const ScanOptions& options, const KeyTraits& keys);

}  // namespace blockbloom::cli
