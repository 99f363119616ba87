#include "tools/cli/keys/phone/v1_keys.h"

#include <algorithm>
#include <string>

#include "tools/cli/keys/phone/dialler.h"
#include "tools/cli/keys/phone/variants.h"

namespace blockbloom::cli::phone {
namespace {

// The keys of one country that have one length.
struct KeyRange {
  std::uint64_t first;
  std::uint64_t last;
  std::string_view country_code;

  friend auto operator<=>(const KeyRange&, const KeyRange&) = default;
};

// Those that a variant edits, or that an edit leads to, in rising order.
const std::vector<KeyRange>& edited_ranges() {
  static const std::vector<KeyRange> sorted = [] {
    std::vector<KeyRange> ranges;
    for (const Variant& variant : variants()) {
      if (variant.from == variant.to || variant.in_v1) continue;
      const std::string code(variant.country_code);
      for (std::size_t before = variant.min_length; before <= variant.max_length; ++before) {
        for (const std::size_t length :
             {before, before + variant.to.size() - variant.from.size()}) {
          ranges.push_back({value_of(code + std::string(length, '0')),
                            value_of(code + std::string(length, '9')), variant.country_code});
        }
      }
    }
    std::ranges::sort(ranges);
    ranges.erase(std::unique(ranges.begin(), ranges.end()), ranges.end());
    return ranges;
  }();
  return sorted;
}

// The first range with a key from `low` to `high`, or null.
const KeyRange* range_within(std::uint64_t low, std::uint64_t high) {
  const auto found = std::ranges::lower_bound(edited_ranges(), low, {}, &KeyRange::last);
  return found != edited_ranges().end() && found->first <= high ? &*found : nullptr;
}

std::string standard_form(std::string_view country_code, const std::string& national) {
  const Variant* variant = find_variant(country_code, national).variant;
  return variant == nullptr ? national : variant->applied_to(national);
}

void append_others(std::uint64_t key, std::string_view country_code,
                   std::vector<std::uint64_t>& keys) {
  const std::string own = std::to_string(key).substr(country_code.size());
  const std::string standard = standard_form(country_code, own);
  const auto append = [&](const std::string& national) {
    if (national != own) keys.push_back(value_of(std::string(country_code) + national));
  };
  append(standard);
  // Undo each edit that can have led to the standard form.
  for (const Variant& variant : variants()) {
    if (variant.country_code != country_code || variant.from == variant.to ||
        standard.compare(variant.at, variant.to.size(), variant.to) != 0) {
      continue;
    }
    std::string before = standard;
    before.replace(variant.at, variant.to.size(), variant.from);
    if (find_variant(country_code, before).variant == &variant) append(before);
  }
}

}  // namespace

void V1Keys::expand(std::span<const std::uint64_t> keys) {
  keys_ = keys;
  sources_.clear();
  if (keys.empty()) return;
  // A list from one country seldom needs more than this.
  const auto [low, high] = std::ranges::minmax(keys);
  if (range_within(low, high) == nullptr) return;

  expanded_.clear();
  for (std::uint32_t i = 0; i < keys.size(); ++i) {
    expanded_.push_back(keys[i]);
    if (const KeyRange* range = range_within(keys[i], keys[i])) {
      append_others(keys[i], range->country_code, expanded_);
    }
    sources_.resize(expanded_.size(), i);
  }
  keys_ = expanded_;
}

}  // namespace blockbloom::cli::phone
