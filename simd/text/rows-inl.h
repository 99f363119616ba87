// Finds rows and separators 64 bytes at a time, as masks with a bit for each byte.

#include <hwy/highway.h>

#include <bit>
#include <cstring>

#include "simd/text/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::text::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using Bits = std::uint64_t;
inline constexpr std::size_t window_bytes = 64;

// Up to 64 bytes of text.
struct Window {
  const char* bytes;
  Bits valid;

  [[nodiscard]] HWY_INLINE Bits find(char wanted) const {
    Bits found = 0;
#if HWY_TARGET == HWY_SCALAR
    constexpr Bits ones = 0x0101010101010101;
    constexpr Bits low = ones * 0x7F;
    for (std::size_t i = 0; i < window_bytes; i += 8) {
      Bits word;
      std::memcpy(&word, bytes + i, 8);
      word ^= ones * static_cast<std::uint8_t>(wanted);
      const Bits zero_bytes = ~(((word & low) + low) | word | low);
      found |= (zero_bytes * 0x0002040810204081 >> 56) << i;
    }
#else
    const hn::ScalableTag<std::uint8_t> d;
    for (std::size_t i = 0; i < window_bytes; i += hn::MaxLanes(d)) {
      const auto v = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(bytes) + i);
      Bits part = 0;
      hn::StoreMaskBits(d, hn::Eq(v, hn::Set(d, static_cast<std::uint8_t>(wanted))),
                        reinterpret_cast<std::uint8_t*>(&part));
      found |= part << i;
    }
#endif
    return found & valid;
  }
};

HWY_INLINE Bits lowest_bits(std::size_t count) { return (Bits{1} << count) - 1; }

// Writes base + the position of each set bit, and returns the end of those.
HWY_INLINE std::uint32_t* store_positions(Bits bits, std::size_t base, std::uint32_t* out) {
  std::uint32_t* const end = out + hwy::PopCount(bits);
#if HWY_TARGET == HWY_AVX3_DL
  // Highway 1.0.3 does not use VBMI2 to compress bytes.
  const hn::ScalableTag<std::uint8_t> d8;
  const hn::ScalableTag<std::uint32_t> d32;
  hn::Vec<decltype(d8)> packed{_mm512_maskz_compress_epi8(bits, hn::Iota(d8, 0).raw)};
  const auto bases = hn::Set(d32, static_cast<std::uint32_t>(base));
  while (true) {
    hn::StoreU(hn::Add(bases, hn::PromoteTo(d32, hn::LowerHalf(hn::LowerHalf(packed)))), d32, out);
    out += 16;
    if (out >= end) break;
    packed.raw = _mm512_maskz_alignr_epi64(0xFF, packed.raw, packed.raw, 2);
  }
#else
  // Four at a time, needed or not, so that rows of like length make the loop predictable.
  do {
    _Pragma("GCC unroll 4") for (int i = 0; i < 4; ++i) {
      *out++ =
          static_cast<std::uint32_t>(base) + static_cast<std::uint32_t>(std::countr_zero(bits));
      bits &= bits - 1;
    }
  } while (out < end);
#endif
  return end;
}

// Bit i is the parity of bits 0 to i.
HWY_INLINE Bits running_parity(Bits bits) {
  _Pragma("GCC unroll 6") for (int shift = 1; shift < 64; shift *= 2) bits ^= bits << shift;
  return bits;
}

// The bytes that follow a backslash which is not itself escaped.
HWY_INLINE Bits escaped_bytes(const Window& window, QuoteState& state) {
  if (window.valid == 0) return 0;
  const Bits last = window.valid ^ window.valid >> 1;
  Bits escaped = state.escapes_next ? 1 : 0;
  state.escapes_next = false;
  for (Bits backslashes = window.find('\\') & ~escaped; backslashes != 0;) {
    const Bits first = backslashes & -backslashes;
    escaped |= first << 1;
    backslashes &= ~(first | first << 1);
    state.escapes_next = first == last;
  }
  return escaped;
}

// The bytes from each opening quote up to its closing one. `breaks` are line ends and separators.
HWY_INLINE Bits quoted_bytes(const Window& window, Bits breaks, Bits escaped, QuoteState& state) {
  Bits quotes = window.find('"') & ~escaped;
  const Bits spaces = window.find(' ') & ~breaks & ~escaped;
  Bits inside = state.inside ? ~Bits{0} : 0;
  while (quotes != 0) {
    // Adding carries each bit through the run of spaces that it starts.
    const Bits may_open = (((breaks | quotes) << 1 | Bits{state.may_open}) + spaces) & ~spaces;
    const Bits paired = running_parity(quotes) ^ inside;
    const Bits strays = quotes & paired & ~may_open;
    if (strays == 0) {
      inside = paired;
      break;
    }
    // Only the first is sure: without it, later quotes pair up differently.
    quotes ^= strays & -strays;
  }
  const Bits openers = breaks | quotes;
  const Bits others = window.valid & ~spaces & ~openers;
  // The two are disjoint, so the greater has the last byte that is not a space.
  state.may_open = (openers | others) == 0 ? state.may_open : openers > others;
  state.inside = inside >> 63 != 0;
  return inside;
}

template <Syntax syntax, Quoting quoting>
class Splitter {
 public:
  Splitter(char separator, Span* rows, std::uint32_t* separators)
      : separator_(separator),
        first_edge_(&rows->begin),
        edges_(first_edge_),
        first_separator_(separators),
        separators_(separators) {}

  HWY_INLINE void add(const Window& window, std::size_t base) {
    const Bits lf = window.find('\n');
    const Bits cr = syntax == Syntax::raw_lines ? 0 : window.find('\r');
    line_ends_ += hwy::PopCount(cr | (lf & ~(cr << 1 | after_cr_)));
    after_cr_ = cr >> 63;

    Bits ends = lf | cr;
    if constexpr (syntax == Syntax::csv) {
      const Bits escaped = quoting == Quoting::backslash ? escaped_bytes(window, state_) : 0;
      const Bits separators = window.find(separator_) & ~ends & ~escaped;
      ends &= ~escaped;
      const Bits inside =
          quoting == Quoting::none ? 0 : quoted_bytes(window, ends | separators, escaped, state_);
      quoted_ends_ |= ends & inside;
      ends &= ~inside;
      separators_ = store_positions(separators & ~inside, base, separators_);
    }
    // A row is a run of other bytes, so its two edges come out in turn, as a Span has them.
    ends |= ~window.valid;
    edges_ = store_positions(ends ^ (ends << 1 | after_end_), base, edges_);
    after_end_ = ends >> 63;
  }

  [[nodiscard]] HWY_INLINE Split result() const {
    return {.rows = static_cast<std::size_t>(edges_ - first_edge_) / 2,
            .separators = static_cast<std::size_t>(separators_ - first_separator_),
            .line_ends = line_ends_,
            .has_quoted_line_end = quoted_ends_ != 0,
            .ends_in_quotes = state_.inside};
  }

 private:
  char separator_;
  std::uint32_t* first_edge_;
  std::uint32_t* edges_;
  std::uint32_t* first_separator_;
  std::uint32_t* separators_;
  std::size_t line_ends_ = 0;
  Bits after_cr_ = 0;
  Bits after_end_ = 1;
  Bits quoted_ends_ = 0;
  QuoteState state_;
};

// The last window is never full, and may be empty.
template <class Visitor>
HWY_INLINE void visit_windows(std::string_view text, Visitor& visitor) {
  std::size_t at = 0;
  for (; at + window_bytes <= text.size(); at += window_bytes) {
    visitor.add({text.data() + at, ~Bits{0}}, at);
  }
  visitor.add({text.data() + at, lowest_bits(text.size() - at)}, at);
}

template <Syntax syntax, Quoting quoting = Quoting::none>
Split split_as(std::string_view text, char separator, Span* rows, std::uint32_t* separators) {
  Splitter<syntax, quoting> splitter(separator, rows, separators);
  visit_windows(text, splitter);
  return splitter.result();
}

inline RareBytes find_rare_bytes(std::string_view text) {
  const hn::ScalableTag<std::uint8_t> d;
  // Each is the least distance from a byte seen so far to the one sought.
  auto to_quote = hn::Set(d, 0xFF);
  auto to_tab = to_quote;
  auto to_backslash = to_quote;
  auto to_binary = to_quote;
  auto any = hn::Zero(d);
  const auto* const bytes = reinterpret_cast<const std::uint8_t*>(text.data());
  const std::size_t whole = text.size() - text.size() % hn::MaxLanes(d);
  const auto take = [&](auto v) HWY_ATTR {
    to_quote = hn::Min(to_quote, hn::Xor(v, hn::Set(d, '"')));
    to_tab = hn::Min(to_tab, hn::Xor(v, hn::Set(d, '\t')));
    to_backslash = hn::Min(to_backslash, hn::Xor(v, hn::Set(d, '\\')));
    to_binary = hn::Min(to_binary, hn::Add(v, hn::Set(d, 3)));
    any = hn::Or(any, v);
  };
  for (std::size_t i = 0; i < whole; i += hn::MaxLanes(d)) take(hn::LoadU(d, bytes + i));
  take(hn::IfThenElse(hn::FirstN(d, text.size() - whole), hn::LoadU(d, bytes + whole),
                      hn::Set(d, ' ')));
  const auto below = [&](auto v, std::uint8_t limit)
                         HWY_ATTR { return !hn::AllFalse(d, hn::Lt(v, hn::Set(d, limit))); };
  return {below(to_quote, 1), below(to_tab, 1), below(to_backslash, 1), below(hn::Not(any), 0x80),
          below(to_binary, 3 + '\t')};
}

inline Split split(std::string_view text, Dialect dialect, Span* rows, std::uint32_t* separators) {
  const RareBytes has = find_rare_bytes(text);
  const auto kernel =
      dialect.syntax == Syntax::raw_lines             ? split_as<Syntax::raw_lines>
      : dialect.syntax == Syntax::lines               ? split_as<Syntax::lines>
      : dialect.quoting == Quoting::backslash         ? split_as<Syntax::csv, Quoting::backslash>
      : dialect.quoting == Quoting::csv && has.quotes ? split_as<Syntax::csv, Quoting::csv>
                                                      : split_as<Syntax::csv>;
  Split result = kernel(text, dialect.separator, rows, separators);
  result.has = has;
  return result;
}

struct LastLineEnd {
  Dialect dialect;
  QuoteState state;
  std::size_t position = std::string_view::npos;

  HWY_INLINE void add(const Window& window, std::size_t base) {
    const Bits escaped = dialect.quoting == Quoting::backslash ? escaped_bytes(window, state) : 0;
    Bits ends = (window.find('\n') | window.find('\r')) & ~escaped;
    if (dialect.quoting != Quoting::none) {
      const Bits separators = window.find(dialect.separator) & ~escaped;
      ends &= ~quoted_bytes(window, ends | separators, escaped, state);
    }
    if (ends != 0) position = base + 63 - static_cast<std::size_t>(std::countl_zero(ends));
  }
};

inline std::size_t last_csv_line_end(std::string_view text, Dialect dialect, QuoteState& state) {
  // Threads take turns here, so skip what cannot matter: all but the last row, if none is quoted.
  std::size_t skipped = 0;
  if (dialect.quoting != Quoting::backslash && !state.inside &&
      text.find('"') == std::string_view::npos) {
    if (const std::size_t end = text.rfind('\n'); end != std::string_view::npos) skipped = end;
  }
  LastLineEnd last{dialect, state};
  visit_windows(text.substr(skipped), last);
  state = last.state;
  return last.position == std::string_view::npos ? last.position : skipped + last.position;
}

}  // namespace blockbloom::simd::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
