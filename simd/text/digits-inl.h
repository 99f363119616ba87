// Converts cells of decimal digits to integers, one cell in each 64-bit lane.

#include <hwy/highway.h>

#include <algorithm>
#include <array>

#include "simd/text/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::text::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

inline void read_digits(const char* text, std::span<const Span> cells, std::uint64_t* values,
                        std::uint32_t* shapes) {
  for (const Span cell : cells) {
    std::uint64_t value = 0;
    std::uint64_t head = 0;
    bool digits = cell.size() <= max_digits;
    for (std::size_t i = 0; digits && i < cell.size(); ++i) {
      const auto digit = static_cast<std::uint8_t>(text[cell.begin + i] - '0');
      digits = digit <= 9;
      value = value * 10 + digit;
      if (i < head_digits) head = value;
    }
    *values++ = value;
    *shapes++ = digits ? static_cast<std::uint32_t>(cell.size() * heads + head) : 0;
  }
}

#else

using D8 = hn::ScalableTag<std::uint8_t>;
using D16 = hn::ScalableTag<std::uint16_t>;
using D32 = hn::ScalableTag<std::uint32_t>;
using D64 = hn::ScalableTag<std::uint64_t>;
using Bytes = hn::Vec<D8>;
using Words = hn::Vec<D64>;
inline constexpr std::size_t cells_a_vector = hn::MaxLanes(D64());

template <class V>
HWY_INLINE Bytes as_bytes(V v) {
  return hn::BitCast(D8(), v);
}

template <class V>
HWY_INLINE Words as_words(V v) {
  return hn::BitCast(D64(), v);
}

HWY_INLINE Bytes repeated(std::uint64_t word) { return as_bytes(hn::Set(D64(), word)); }

// The 16 bytes that end each second cell, one in each 128-bit block. Gathers are slower on Zen 4.
template <class D>
HWY_INLINE hn::Vec<D> load_tails(D d, const char* text, const Span* cells) {
  if constexpr (hn::MaxLanes(D()) == 16) {
    return hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(text) + cells->end - 16);
  } else {
    const hn::Half<D> half;
    return hn::Combine(d, load_tails(half, text, cells + hn::MaxLanes(half) / 8),
                       load_tails(half, text, cells));
  }
}

// The value of the four digits in each 32-bit lane.
HWY_INLINE hn::Vec<D32> four_digits(Bytes digits) {
  const auto pairs =
      hn::ShiftRight<8>(hn::Mul(hn::BitCast(D16(), digits), hn::Set(D16(), 10 << 8 | 1)));
  return hn::ShiftRight<16>(hn::Mul(hn::BitCast(D32(), pairs), hn::Set(D32(), 100 << 16 | 1)));
}

// Multiplies the low half of each lane.
template <class V>
HWY_INLINE Words times(V v, std::uint32_t factor) {
  return hn::MulEven(hn::BitCast(D32(), v), hn::Set(D32(), factor));
}

HWY_INLINE Words eight_digits(Bytes digits) {
  const auto fours = four_digits(digits);
  return hn::Add(times(fours, 10'000), hn::ShiftRight<32>(as_words(fours)));
}

HWY_INLINE void read_vector(const char* text, const Span* cells, std::uint64_t* values,
                            std::uint32_t* shapes) {
  const Bytes zeros = hn::Set(D8(), '0');
  const Words even = as_words(hn::Xor(load_tails(D8(), text, cells), zeros));
  const Words odd = as_words(hn::Xor(load_tails(D8(), text, cells + 1), zeros));

  const Words spans = as_words(hn::LoadU(D32(), &cells->begin));
  // Here and below, only the low half of a lane counts.
  const auto lengths =
      hn::Sub(hn::BitCast(D32(), hn::ShiftRight<32>(spans)), hn::BitCast(D32(), spans));
  // Each lane's low byte, in all of its bytes.
  const Bytes length =
      hn::TableLookupBytes(as_bytes(lengths), hn::And(hn::Iota(D8(), 0), hn::Set(D8(), 8)));

  // A tail starts with bytes from before its cell, which become leading zeros.
  const Bytes high = hn::IfThenElseZero(hn::Gt(length, repeated(0x08090A0B0C0D0E0F)),
                                        as_bytes(hn::InterleaveLower(D64(), even, odd)));
  const Bytes low = hn::IfThenElseZero(hn::Gt(length, repeated(0x0001020304050607)),
                                       as_bytes(hn::InterleaveUpper(D64(), even, odd)));
  hn::StoreU(hn::Add(times(eight_digits(high), 100'000'000), eight_digits(low)), D64(), values);

  // The indices wrap round for a short cell, hence the limit on its head.
  const Bytes first = hn::And(hn::Sub(repeated(0x13121110), length), hn::Set(D8(), 15));
  const Words head = hn::OddEven(as_words(hn::TableLookupBytes(as_bytes(odd), first)),
                                 as_words(hn::TableLookupBytes(as_bytes(even), first)));
  const auto head_value = hn::Min(four_digits(as_bytes(head)), hn::Set(D32(), heads - 1));
  const Words shape = hn::Add(times(lengths, heads), as_words(head_value));

  const auto longest = hn::Set(D32(), max_digits);
  const Words too_long = hn::ShiftLeft<32>(as_words(hn::Xor(hn::Max(lengths, longest), longest)));
  const Words not_digits = as_words(hn::SaturatedSub(hn::Max(high, low), hn::Set(D8(), 9)));
  const Words faults = hn::Or(too_long, not_digits);
  const hn::Rebind<std::uint32_t, D64> narrow;
  hn::StoreU(hn::TruncateTo(narrow, hn::IfThenElseZero(hn::Eq(faults, hn::Zero(D64())), shape)),
             narrow, shapes);
}

inline void read_digits(const char* text, std::span<const Span> cells, std::uint64_t* values,
                        std::uint32_t* shapes) {
  std::size_t i = 0;
  for (; i + cells_a_vector <= cells.size(); i += cells_a_vector) {
    read_vector(text, &cells[i], values + i, shapes + i);
  }
  std::array<Span, cells_a_vector> rest{};
  std::ranges::copy(cells.subspan(i), rest.begin());
  read_vector(text, rest.data(), values + i, shapes + i);
}

#endif

}  // namespace blockbloom::simd::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
