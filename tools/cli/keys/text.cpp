// --type text: trimmed, and composed so that é is one key however it was typed.
#include "tools/cli/keys/cell_parser.h"
#include "tools/cli/keys/chunk.h"

namespace blockbloom::cli {
namespace {

bool is_ascii(std::string_view text) {
  constexpr std::size_t step = 2 * chunk_size;
  Chunk seen{};
  for (; text.size() > step; text.remove_prefix(step)) {
    seen |= load(text.data()) | load(text.data() + chunk_size);
  }
  seen |= load(text.data()) & inside(text.size());
  seen |= load(text.data() + chunk_size) & inside(text.size(), chunk_size);
  return !any(within(seen, 0x80, 0xFF));
}

class TextReader {
 public:
  static constexpr KeyType type = KeyType::text;

  bool read_plain(std::string_view cell, Arena& /*arena*/, std::string_view& key) {
    key = cell;
    if (cell.empty() || ascii::is_space(cell.front()) || ascii::is_space(cell.back())) return false;
    return is_ascii(cell) || stable_.contains(cell);
  }

  static Cause read(std::string_view cell, std::string& key) {
    return unicode::append_composed(cell, key);
  }

 private:
  unicode::StableText stable_;
};

}  // namespace

std::unique_ptr<KeyParser> make_text_parser() { return std::make_unique<CellParser<TextReader>>(); }

}  // namespace blockbloom::cli
