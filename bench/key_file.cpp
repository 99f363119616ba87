#include "bench/key_file.h"

#include <algorithm>
#include <charconv>
#include <fstream>
#include <optional>
#include <stdexcept>

namespace blockbloom::bench {
namespace {

constexpr std::size_t min_keys = 40'000;  // fewer cannot show a rate of 1% to within a tenth
constexpr std::uintmax_t max_file_bytes = std::uintmax_t{1} << 30;

// Without the white space round them, and without the empty ones.
std::vector<std::string_view> lines_of(std::string_view text) {
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<std::string_view> lines;
  for (std::size_t start = 0; (start = text.find_first_not_of(" \t\r\n", start)) != text.npos;) {
    const std::string_view line = text.substr(start, text.find_first_of("\r\n", start) - start);
    lines.push_back(line.substr(0, line.find_last_not_of(" \t") + 1));
    start += line.size();
  }
  return lines;
}

std::optional<std::uint64_t> integer_in(std::string_view line) {
  const bool negative = line.starts_with('-');
  if (negative || line.starts_with('+')) line.remove_prefix(1);
  std::uint64_t value = 0;
  const auto [end, error] = std::from_chars(line.data(), line.data() + line.size(), value);
  if (error != std::errc{} || end != line.data() + line.size()) return std::nullopt;
  return negative ? 0 - value : value;
}

template <class T>
void keep_distinct(std::vector<T>& keys) {
  std::ranges::sort(keys);
  keys.erase(std::unique(keys.begin(), keys.end()), keys.end());
}

}  // namespace

KeyFile::KeyFile(const std::filesystem::path& path) {
  const auto require = [&](bool sound, const std::string& problem) {
    if (!sound) throw std::runtime_error(path.string() + ": " + problem);
  };
  const std::uintmax_t size = std::filesystem::file_size(path);
  require(size <= max_file_bytes, "is over 1 GiB; give a sample of its lines");
  text_.resize(size);
  std::ifstream file(path, std::ios::binary);
  require(file.read(text_.data(), std::ssize(text_)).good(), "cannot be read");
  require(text_.find('\0') == text_.npos,
          "has NUL bytes, as UTF-16 and compressed files do; give plain text");

  strings_ = lines_of(text_);
  // A title or a header may stand above the numbers.
  const auto top = strings_.begin() + std::min<std::ptrdiff_t>(5, std::ssize(strings_));
  const auto first = std::find_if(strings_.begin(), top, integer_in);
  if (std::all_of(first, strings_.end(), integer_in)) {
    std::for_each(first, strings_.end(),
                  [&](auto line) { integers_.push_back(*integer_in(line)); });
    strings_ = {};
  }
  keep_distinct(integers_);
  keep_distinct(strings_);
  require(2 * members() >= min_keys, "needs " + std::to_string(min_keys) +
                                         " distinct keys, one per line, and has " + description());
}

std::string KeyFile::description() const {
  return std::to_string(integers_.size() + strings_.size()) +
         (strings_.empty() ? " integers" : " strings");
}

}  // namespace blockbloom::bench
