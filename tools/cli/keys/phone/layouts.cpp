#include "tools/cli/keys/phone/layouts.h"

#include <algorithm>

#include "tools/cli/keys/ascii.h"

namespace blockbloom::cli::phone {

void Layouts::learn(std::string_view cell, const Spelling& spelling) {
  const std::size_t digits = spelling.digits.size();
  if (!spelling.is_layout || cell.size() > max_layout_bytes || digits < DigitRules::head_digits ||
      digits > DigitRules::max_digits) {
    return;
  }
  const SplitCell split(cell);
  if (slots_[slot_for(split)].size != 0) return;
  if (++used_ > slots_.size() / 2) {
    std::ranges::fill(slots_, Layout{});
    used_ = 1;
  }

  constexpr std::uint8_t always_zero = max_layout_bytes;
  Layout layout{.outline = split.outline,
                .head_scale = 1,
                .size = static_cast<std::uint8_t>(cell.size()),
                .digits = static_cast<std::uint8_t>(digits),
                .zero_place = spelling.needs_final_zero ? static_cast<std::uint8_t>(cell.size() - 1)
                                                        : always_zero,
                .plus = spelling.plus};
  layout.places.fill(always_zero);
  std::size_t place = 0;
  for (std::size_t i = 0; i < digits; ++i, ++place) {
    place = cell.find_first_of(ascii::digits, place);
    layout.places.at(layout.slot_of_digit(i)) = static_cast<std::uint8_t>(place);
    if (i >= DigitRules::head_digits) layout.head_scale *= 10;
  }
  slots_[slot_for(split)] = layout;
}

}  // namespace blockbloom::cli::phone
