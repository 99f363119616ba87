#include "tools/cli/keys/phone/dialler.h"

namespace blockbloom::cli::phone {
namespace {

Cause key_of(const Number& number, std::uint64_t& key) {
  switch (number.fit) {
    case Fit::possible:
      key = value_of(number.country_code + number.national);
      return {};
    case Fit::local_only:
      return "a phone number with no area code: add it, with --column N+M if it stands apart";
    case Fit::too_short:
      return "too short for a phone number: check --region, or use --type int";
    case Fit::too_long:
      return "too long for one phone number: check --region and --column, or use --type int";
    case Fit::between_lengths:
      return "no phone number of its country has this length: check --region, or use --type int";
    case Fit::unknown_country:
      break;
  }
  return "unknown country code: check the digits after the + or exit code, and --region";
}

}  // namespace

Cause Dialler::read(std::string_view digits, bool plus, std::uint64_t& key) {
  if (!plus && home_ == nullptr) {
    return "a number with no + needs a region: give --region US, CN..., or --region intl if "
           "numbers start with their country code";
  }
  if (plus || !digits.starts_with(home_->country_code)) return key_of(dial(digits, plus), key);

  // The first digits may be the country code or part of the number.
  const Number with_code = dial(digits, true);
  const Number national = dial(home_->country_code + std::string(digits), true);
  bool is_with_code = with_code.fit == Fit::possible;
  bool is_national = national.fit == Fit::possible && national != with_code;
  if (is_with_code && is_national) {
    is_with_code = is_valid(with_code);
    is_national = is_valid(national);
  }
  if (is_with_code && is_national) {
    return "valid both as a national number and with its first digits as the country code: write "
           "it with a + or a trunk prefix, or use --region intl";
  }
  if (is_with_code) return key_of(with_code, key);
  return key_of(is_national ? national : dial(digits, false), key);
}

}  // namespace blockbloom::cli::phone
