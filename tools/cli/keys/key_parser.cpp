#include "tools/cli/keys/key_parser.h"

#include "blockbloom/error.h"
#include "tools/cli/keys/cell_parser.h"

namespace blockbloom::cli {

std::unique_ptr<KeyParser> make_key_parser(const KeyOptions& options) {
  switch (options.type) {
    case KeyType::text:
      return make_text_parser();
    case KeyType::bytes:
      return make_bytes_parser();
    case KeyType::integer:
      return make_int_parser();
    case KeyType::phone:
      return make_phone_parser(options.region);
    case KeyType::email:
      return make_email_parser();
    case KeyType::domain:
      return make_domain_parser(options.use);
    case KeyType::ip:
      return make_ip_parser();
    case KeyType::url:
      return make_url_parser();
  }
  throw InvalidArgument("unknown key type");
}

bool has_digit(std::string_view cell) {
  while (!cell.empty()) {
    if (unicode::digit_value(unicode::take(cell))) return true;
  }
  return false;
}

}  // namespace blockbloom::cli
