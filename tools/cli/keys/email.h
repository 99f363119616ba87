// --type email. Look-ups in a list of domains read addresses too.
#pragma once

#include <string>
#include <string_view>

#include "tools/cli/keys/arena.h"
#include "tools/cli/keys/cause.h"
#include "tools/cli/keys/key_type.h"

namespace blockbloom::cli {

// The key is the address in lower case. Its last @ comes before the domain.
struct EmailReader {
  static constexpr KeyType type = KeyType::email;

  static bool read_plain(std::string_view cell, Arena& arena, std::string_view& key);
  static Cause read(std::string_view cell, std::string& key);
};

}  // namespace blockbloom::cli
