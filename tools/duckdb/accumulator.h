// The keys that one thread has seen of one group of blockbloom_build().
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "blockbloom/filter.h"

namespace blockbloom::sql {

// What the arguments ask for.
struct Request {
  std::string_view key_type{};
  double rate = 0.01;
  std::optional<std::uint64_t> keys{};

  friend bool operator==(const Request&, const Request&) = default;
};

// Given a number of keys, it fills a filter of its own. Without one it keeps the hashes, and sizes
// the filter at the end. Either way the result does not depend on how the rows were shared out.
// Every call can throw InvalidArgument.
class Accumulator {
 public:
  void add(const Request& request, std::span<const Hash> hashes);

  // Both leave what they read as it was, since DuckDB's windows use a state many times.
  void add(const Accumulator& other);
  [[nodiscard]] Filter finish() const;

 private:
  void start(const Request& request);

  std::optional<Request> request_;
  std::uint64_t rows_ = 0;
  std::optional<Filter> filter_;
  std::vector<std::shared_ptr<std::vector<Hash>>> parts_;  // a part that is shared never changes
};

}  // namespace blockbloom::sql
