// --type url: scheme and host in lower case, with no default port and no fragment.
#include <algorithm>
#include <array>
#include <charconv>

#include "tools/cli/keys/cell_parser.h"
#include "tools/cli/keys/host_name.h"
#include "tools/cli/keys/ip.h"

namespace blockbloom::cli {
namespace {

constexpr auto npos = std::string_view::npos;

// These need a host, and an empty path is the same as "/".
struct WebScheme {
  std::string_view name;
  std::uint16_t default_port;
};
constexpr std::array<WebScheme, 5> web_schemes = {
    {{"http", 80}, {"https", 443}, {"ws", 80}, {"wss", 443}, {"ftp", 21}}};

bool is_scheme(std::string_view text) {
  return !text.empty() && ascii::is_letter(text.front()) && std::ranges::all_of(text, [](char c) {
    return ascii::is_letter(c) || ascii::is_digit(c) || c == '+' || c == '-' || c == '.';
  });
}

bool is_plain_port(std::string_view digits) {
  return !digits.empty() && digits.front() != '0' &&
         (digits.size() < 5 || (digits.size() == 5 && digits <= "65535"));
}

Cause append_port(std::string_view text, const WebScheme* web, std::string& key) {
  if (text.empty()) return {};
  std::uint16_t port = 0;
  if (!ascii::is_number(text) ||
      std::from_chars(text.data(), text.data() + text.size(), port).ec != std::errc{}) {
    return "the port of a URL is a number from 0 to 65535";
  }
  if (web == nullptr || port != web->default_port) key.append(":").append(std::to_string(port));
  return {};
}

Cause append_authority(std::string_view authority, const WebScheme* web, std::string& key) {
  // Browsers end the host at a backslash and other programs do not, so its host is unknown.
  if (ascii::has_any(authority, "\\")) return "a backslash before the path of a URL: write /";
  if (authority.empty() && web == nullptr) return {};
  if (const std::size_t at = authority.rfind('@'); at != npos) {
    key += authority.substr(0, at + 1);
    authority.remove_prefix(at + 1);
  }
  const std::size_t colon = authority.ends_with(']') ? npos : authority.rfind(':');
  std::string_view host = authority.substr(0, colon);
  const Cause cause = ascii::strip_pair(host, '[', ']') ? append_ip_literal(host, key)
                                                        : append_host_name(host, key);
  if (!cause.empty() || colon == npos) return cause;
  return append_port(authority.substr(colon + 1), web, key);
}

// Copies a padded text up to its first #, overrunning `out`. Returns the size, or npos if any of
// the text is not printable ASCII.
std::size_t copy_before_fragment(std::string_view text, char* out) {
  constexpr std::size_t step = 2 * chunk_size;
  Chunk strays{};
  Chunk marks{};
  for (std::size_t start = 0; start < text.size(); start += step) {
    const std::size_t left = std::min(text.size() - start, step);
    for (const std::size_t offset : {std::size_t{0}, chunk_size}) {
      const Chunk chunk = load(text.data() + start + offset);
      store(out + start + offset, chunk);
      strays |= ~within(chunk, '!', '~') & inside(left, offset);
      marks |= equals(chunk, '#') & inside(left, offset);
    }
  }
  if (any(strays)) return npos;
  return any(marks) ? text.find('#') : text.size();
}

struct UrlReader {
  static constexpr KeyType type = KeyType::url;

  static bool read_plain(std::string_view cell, Arena& arena, std::string_view& key) {
    constexpr std::string_view http = "http://";
    constexpr std::string_view https = "https://";
    if (cell.size() <= https.size()) return false;
    const std::uint64_t scheme = std::bit_cast<ChunkHalves>(to_lower(load(cell.data())))[0];
    const bool secure = scheme == load<std::uint64_t>(https.data());
    const bool insecure = (scheme & low_bits(8 * http.size())) == load<std::uint64_t>(http.data());
    if (secure == insecure) return false;
    char* out = arena.reserve(cell.size() + 1);
    store(out, scheme);
    std::size_t size = http.size() + static_cast<std::size_t>(secure);
    cell.remove_prefix(size);

    // Most hosts end within two chunks.
    std::uint64_t others = copy_plain_name(cell.substr(0, 2 * chunk_size), out + size);
    if (others == 0) others = copy_plain_name(cell.substr(0, max_plain_name), out + size);
    const std::size_t host = others == 0 ? cell.size() : lowest_bit(others);
    if (host > max_plain_name || !starts_and_ends_with_label(cell.substr(0, host))) return false;
    size += host;
    cell.remove_prefix(host);
    if (cell.starts_with(':')) {
      const auto port = cell.substr(
          0, static_cast<std::size_t>(
                 std::find_if_not(cell.begin() + 1, cell.end(), ascii::is_digit) - cell.begin()));
      if (!is_plain_port(port.substr(1))) return false;
      if (port != (secure ? ":443" : ":80")) size += port.copy(out + size, port.size());
      cell.remove_prefix(port.size());
    }

    const bool has_path = ascii::strip_prefix(cell, "/");
    if (!has_path && !cell.empty() && cell.front() != '?' && cell.front() != '#') return false;
    out[size++] = '/';
    const std::size_t rest = copy_before_fragment(cell, out + size);
    if (rest == npos) return false;
    key = arena.keep(size + rest);
    return true;
  }

  static Cause read(std::string_view cell, std::string& key) {
    constexpr Cause no_scheme =
        "not a URL with a scheme such as https://: add one, or use --type domain";
    cell = ascii::before_comment(cell);
    if (ascii::has_any(cell, "\t")) return "a tab in a URL: give one a row, or pick a --column";
    cell = cell.substr(0, cell.find('#'));
    const std::size_t colon = cell.find(':');
    if (colon == npos || !is_scheme(cell.substr(0, colon))) return no_scheme;
    ascii::append_lower(cell.substr(0, colon), key);
    const auto* web = std::ranges::find(web_schemes, key, &WebScheme::name);
    if (web == web_schemes.end()) web = nullptr;
    cell.remove_prefix(colon + 1);

    if (!ascii::strip_prefix(cell, "//")) {
      // mailto: and urn: have no host, but example.com:8080 is a host with no scheme.
      if (web != nullptr || ascii::has_any(key, ".") || key == "localhost") return no_scheme;
      key.append(":").append(cell);
      return {};
    }
    key += "://";
    const std::size_t path = std::min(cell.find_first_of("/?"), cell.size());
    const Cause cause = append_authority(cell.substr(0, path), web, key);
    if (web != nullptr && !cell.substr(path).starts_with('/')) key += '/';
    key += cell.substr(path);
    return cause;
  }
};

}  // namespace

std::unique_ptr<KeyParser> make_url_parser() { return std::make_unique<CellParser<UrlReader>>(); }

}  // namespace blockbloom::cli
