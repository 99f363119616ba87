// An SQL column as keys, prepared as the blockbloom program prepares those of the same type.
#pragma once

#include <deque>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "blockbloom/keys.h"
#include "tools/duckdb/api.h"

namespace blockbloom::sql {

class KeyColumn {
 public:
  // Throws InvalidArgument unless it holds integers of up to 64 bits, VARCHARs or BLOBs.
  explicit KeyColumn(const Column& column);

  // The key type of a filter built from the column: "int", "text" or "bytes".
  [[nodiscard]] std::string_view key_type() const { return key_type_; }

  // The keys for a filter of that type, valid while this object lives. A filter without a type
  // takes any, unchanged. Throws InvalidArgument if the column does not suit the type.
  Keys keys_for(std::string_view filter_type);

 private:
  Keys bytes();
  Keys text();

  Column column_;
  std::optional<Keys> integers_;
  std::string_view key_type_;
  std::vector<std::string_view> bytes_;
  std::vector<std::string_view> text_;
  std::deque<std::string> composed_;
};

}  // namespace blockbloom::sql
