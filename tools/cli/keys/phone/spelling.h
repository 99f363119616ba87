// Cleans a phone number as people and spreadsheets write it. Left alone, libphonenumber would read
// 13123456789.0 and 202,5550123 as other numbers, and refuse invisible characters.
#pragma once

#include <string>
#include <string_view>

#include "tools/cli/keys/cause.h"

namespace blockbloom::cli::phone {

struct Spelling {
  // From 1 to max_dialled_digits, in ASCII, without any extension.
  std::string digits{};
  // Set it beforehand where numbers start with their country code, + or not.
  bool plus = false;
  // Such as 15.01.24, which is also how some countries write their numbers.
  bool may_be_date = false;
  // `digits` are the cell's first ASCII digits, and any others in their places would read alike...
  bool is_layout = true;
  // ...provided that the cell still ends with a zero, as in 13123456789.0.
  bool needs_final_zero = false;
};

inline constexpr Cause is_a_date = "a date, not a phone number: check --column";

Cause read_spelling(std::string_view cell, Spelling& spelling);

}  // namespace blockbloom::cli::phone
