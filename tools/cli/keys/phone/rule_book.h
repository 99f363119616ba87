// The rules found so far for one region's numbers, either those with a + or those without.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

#include "tools/cli/keys/cause.h"
#include "tools/cli/keys/digit_rules.h"
#include "tools/cli/keys/phone/dialler.h"
#include "tools/cli/keys/phone/rule_finder.h"

namespace blockbloom::cli::phone {

class RuleBook {
 public:
  RuleBook(const Region* home, bool plus);

  // As Dialler::read. A number that no rule covers yet gives a new one.
  Cause read(std::string_view digits, std::uint64_t& key);

  // The rules that need no more than four digits, which are nearly all that lists use.
  [[nodiscard]] const DigitRules& digit_rules() const { return table_; }

  // The rule for the number whose digits have the values digit_at(0), digit_at(1)..., or null.
  template <class DigitAt>
  [[nodiscard]] const Rule* known_rule(std::size_t length, DigitAt digit_at) const {
    Link link = nodes_[length][digit_at(0)];
    for (std::size_t i = 1; link > 0; ++i)
      link = nodes_[static_cast<std::size_t>(link)][digit_at(i)];
    return link == 0 ? nullptr : &rules_[static_cast<std::size_t>(~link)];
  }

 private:
  // Above zero a node, below zero the complement of a rule's index, and zero for nothing yet.
  using Link = std::int32_t;

  void add_to_tree(std::string_view digits, const Rule& rule);
  void add_to_table(std::string_view digits, const Rule& rule);

  bool plus_;
  RuleFinder finder_;
  std::unique_ptr<Dialler> authority_;
  // A tree of digits for each length, with the node of that index as its root.
  std::vector<std::array<Link, 10>> nodes_;
  std::vector<Rule> rules_;
  DigitRules table_;
  std::size_t addends_used_ = 1;
};

}  // namespace blockbloom::cli::phone
