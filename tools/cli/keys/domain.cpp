// --type domain: a host name. A look-up tries each of its parents too.
#include <algorithm>

#include "tools/cli/keys/cell_parser.h"
#include "tools/cli/keys/email.h"
#include "tools/cli/keys/host_name.h"

namespace blockbloom::cli {
namespace {

static_assert((max_plain_name + 1) / 2 <= max_listed_labels);

std::size_t count_labels(std::string_view name) {
  return static_cast<std::size_t>(std::ranges::count(name, '.')) + 1;
}

class DomainReader {
 public:
  static constexpr KeyType type = KeyType::domain;

  explicit DomainReader(KeyUse use) : use_(use) {}

  bool read_plain(std::string_view cell, Arena& arena, std::string_view& key) const {
    if (cell.ends_with('.')) cell.remove_suffix(1);
    if (cell.size() > max_plain_name || !starts_and_ends_with_label(cell)) return false;
    const std::uint64_t others = copy_plain_name(cell, arena.reserve(max_plain_name));
    if (others == 0) {
      key = arena.keep(cell.size());
      return true;
    }
    if (use_ == KeyUse::listing || !EmailReader::read_plain(cell, arena, key)) return false;
    key.remove_prefix(std::bit_width(others));
    return true;
  }

  Cause read(std::string_view cell, std::string& key) const {
    const bool is_address =
        !cell.starts_with('@') && ascii::has_any(ascii::before_comment(cell), "@");
    if (is_address && use_ == KeyUse::listing) {
      return "an email address among domains: list its domain alone, or use --type email";
    }
    const Cause cause = is_address ? read_address(cell, key) : read_name(cell, key);
    if (!cause.empty()) return cause;
    if (use_ == KeyUse::listing && count_labels(key) > max_listed_labels) {
      return "a listed domain has at most 32 labels: list a parent, which matches it too";
    }
    // Nothing deeper can be listed.
    while (count_labels(key) > max_listed_labels) key.erase(0, key.find('.') + 1);
    return {};
  }

 private:
  static Cause read_address(std::string_view cell, std::string& key) {
    const Cause cause = EmailReader::read(ascii::before_comment(cell), key);
    if (cause.empty()) key.erase(0, key.rfind('@') + 1);
    return cause;
  }

  static Cause read_name(std::string_view cell, std::string& key) {
    cell = ascii::before_comment(cell);
    ascii::strip_prefix(cell, "@");
    if (cell.starts_with("*.")) {
      return "a wildcard: list the domain without \"*.\", and it matches its subdomains too";
    }
    if (cell.starts_with("//")) return "not a domain name: comment lines start with #";
    if (ascii::has_any(cell, "/:")) {
      return "a URL or a port, not a domain name: give the name alone, or use --type url";
    }
    if (ascii::has_any(cell, " \t,;"))
      return "several fields, not one domain name: pick a --column";
    return append_host_name(cell, key);
  }

  KeyUse use_;
};

class LookupParser : public KeyParser {
 public:
  ParsedKeys parse(std::span<const std::string_view> cells) override {
    ParsedKeys parsed = names_.parse(cells);
    std::size_t count = 0;
    for (std::size_t i = 0; i < parsed.strings.size(); ++i) {
      if (keys_.size() < count + max_listed_labels) {
        keys_.resize(2 * (count + max_listed_labels));
        cells_.resize(keys_.size());
      }
      count = add_suffixes(parsed.strings[i], parsed.cells[i], count);
    }
    parsed.strings = std::span(keys_).first(count);
    parsed.cells = std::span(cells_).first(count);
    return parsed;
  }

 private:
  // The name lies in an arena, which pads it.
  std::size_t add_suffixes(std::string_view name, std::uint32_t cell, std::size_t count) {
    constexpr std::size_t step = 2 * chunk_size;
    const std::span keys(keys_);
    const std::span cells(cells_);
    keys[count] = name;
    cells[count++] = cell;
    for (std::size_t start = 0; start < name.size(); start += step) {
      const char* part = name.data() + start;
      const std::size_t left = name.size() - start;
      std::uint64_t dots = bits_of(equals(load(part), '.')) |
                           bits_of(equals(load(part + chunk_size), '.')) << chunk_size;
      for (dots &= low_bits(std::min(left, step)); dots != 0; dots &= dots - 1) {
        const std::size_t label = lowest_bit(dots) + 1;
        keys[count] = {part + label, left - label};
        cells[count++] = cell;
      }
    }
    return count;
  }

  CellParser<DomainReader> names_{KeyUse::lookup};
  std::vector<std::string_view> keys_;
  std::vector<std::uint32_t> cells_;
};

}  // namespace

std::unique_ptr<KeyParser> make_domain_parser(KeyUse use) {
  if (use == KeyUse::lookup) return std::make_unique<LookupParser>();
  return std::make_unique<CellParser<DomainReader>>(use);
}

}  // namespace blockbloom::cli
