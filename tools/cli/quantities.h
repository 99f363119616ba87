// Counts, rates and sizes, as people type them and as they like to read them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace blockbloom::cli {

// 1000000, 1e6 or 1M. k, M, and G or B are powers of 1,000.
std::optional<std::uint64_t> parse_count(std::string_view text);
// 0.01, 1e-2 or 1%, above 0 and below 1.
std::optional<double> parse_rate(std::string_view text);
// 2G and 2GiB are powers of 1,024, and 2GB of 1,000, as for dd. Likewise K, M and T.
std::optional<std::uint64_t> parse_size(std::string_view text);

// "1,234,567".
std::string format_count(std::uint64_t count);
// "1 row" or "2 rows".
std::string format_count(std::uint64_t count, std::string_view noun);
// A count that is only expected: "0.0021", "3.5" or "1,234".
std::string format_estimate(double count);
// "1%" or "1e-05".
std::string format_rate(double rate);
// "64 bytes" or "1.18 GiB".
std::string format_size(std::uint64_t bytes);
// Text from a file, quoted, with nothing left in it that a terminal would obey.
std::string format_text(std::string_view text);

}  // namespace blockbloom::cli
