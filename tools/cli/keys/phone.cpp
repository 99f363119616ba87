// --type phone: the E.164 digits as an integer. A cell is cleaned (phone/spelling.h) and then
// dialled (phone/dialler.h); layouts and rules remember the outcome of each step for the cells that
// follow.
#include <algorithm>

#include "blockbloom/error.h"
#include "tools/cli/keys/cell_parser.h"
#include "tools/cli/keys/phone/layouts.h"
#include "tools/cli/keys/phone/rule_book.h"
#include "tools/cli/keys/phone/spelling.h"

namespace blockbloom::cli {
namespace phone {
namespace {

class PhoneReader {
 public:
  static constexpr KeyType type = KeyType::phone;

  PhoneReader(const Region* home, bool plus_is_implied)
      : plus_is_implied_(plus_is_implied),
        authority_(make_authority(home)),
        books_{RuleBook(home, false), RuleBook(home, true)} {}

  [[nodiscard]] const DigitRules& digit_rules() const {
    return books_[plus_is_implied_ ? 1 : 0].digit_rules();
  }

  bool read_plain(std::string_view cell, Arena& /*arena*/, std::uint64_t& key) const {
    if (cell.size() > max_layout_bytes) return false;
    const SplitCell split(cell);
    const Layout* layout = layouts_.find(split);
    if (layout == nullptr) return false;
    const std::uint64_t head = layout->group(split, 0);
    const std::uint64_t value = head * layout->head_scale + layout->group(split, 1) * 100'000'000 +
                                layout->group(split, 2) * 10'000 + layout->group(split, 3);

    const RuleBook& book = books_[layout->plus ? 1 : 0];
    const DigitRules& table = book.digit_rules();
    if (const auto rule = table.rules[layout->digits][head]; rule != DigitRules::no_rule) {
      key = value + table.addends[rule];
      return true;
    }
    const Rule* rule = book.known_rule(layout->digits, [&](std::size_t i) {
      return split.values[layout->places[layout->slot_of_digit(i)]];
    });
    if (rule == nullptr || !rule->cause.empty()) return false;
    key = value + rule->addend;
    return true;
  }

  Cause read(std::string_view cell, std::uint64_t& key) {
    Spelling spelling{.plus = plus_is_implied_};
    if (const Cause cause = read_spelling(cell, spelling); !cause.empty()) return cause;
    if (spelling.may_be_date && !is_valid(spelling)) return is_a_date;
    layouts_.learn(cell, spelling);
    return books_[spelling.plus ? 1 : 0].read(spelling.digits, key);
  }

 private:
  bool is_valid(const Spelling& spelling) {
    const Number number = authority_->dial(spelling.digits, spelling.plus);
    return number.fit == Fit::possible && authority_->is_valid(number);
  }

  bool plus_is_implied_;
  std::unique_ptr<Dialler> authority_;
  Layouts layouts_;
  // For numbers without a +, and with one.
  std::array<RuleBook, 2> books_;
};

}  // namespace
}  // namespace phone

std::string checked_region(std::string_view region) {
  std::string name(region);
  std::ranges::transform(name, name.begin(), ascii::to_lower);
  if (name == phone::international_region) return name;
  std::ranges::transform(name, name.begin(), ascii::to_upper);
  if (phone::region_named(name) != nullptr) return name;
  throw InvalidArgument("unknown region \"" + std::string(region) +
                        "\": give a two-letter country code such as US, GB or CN, or intl");
}

std::unique_ptr<KeyParser> make_phone_parser(std::string_view region) {
  const std::string name = region.empty() ? "" : checked_region(region);
  return std::make_unique<CellParser<phone::PhoneReader>>(phone::region_named(name),
                                                          name == phone::international_region);
}

}  // namespace blockbloom::cli
