// From digits as someone would dial them to the number that they reach.
#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <string_view>

#include "tools/cli/keys/cause.h"
#include "tools/cli/keys/phone/region.h"

namespace blockbloom::cli::phone {

enum class Fit : std::uint8_t {
  possible,
  local_only,
  too_short,
  too_long,
  between_lengths,
  unknown_country
};

struct Number {
  Fit fit = Fit::unknown_country;
  std::string country_code{};
  std::string national{};

  friend bool operator==(const Number&, const Number&) = default;
};

// libphonenumber's two judgements, for a caller in one region.
class Dialler {
 public:
  // With no region, only numbers with a plus can be read.
  explicit Dialler(const Region* home) : home_(home) {}
  Dialler(const Dialler&) = delete;
  Dialler& operator=(const Dialler&) = delete;
  virtual ~Dialler() = default;

  // Gives the E.164 digits of up to max_dialled_digits ASCII digits, which followed a + or not.
  Cause read(std::string_view digits, bool plus, std::uint64_t& key);

  virtual Number dial(std::string_view digits, bool plus) = 0;
  // Whether a possible number lies in a range that is assigned.
  virtual bool is_valid(const Number& number) = 0;

 protected:
  [[nodiscard]] const Region* home() const { return home_; }

 private:
  const Region* home_;
};

// Asks libphonenumber itself: 5-7 us a number, after 10 ms to start.
std::unique_ptr<Dialler> make_authority(const Region* home);

// Modulo 2^64.
constexpr std::uint64_t value_of(std::string_view digits) {
  std::uint64_t value = 0;
  for (const char digit : digits) value = value * 10 + static_cast<std::uint64_t>(digit - '0');
  return value;
}

}  // namespace blockbloom::cli::phone
