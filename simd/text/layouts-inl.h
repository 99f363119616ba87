// Picks the digits out of cells whose layouts are known, with one byte shuffle for 16 bytes.

#include <hwy/highway.h>

#include "simd/text/kernels.h"
#include "simd/text/layouts.h"

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::text::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

#if HWY_TARGET == HWY_SCALAR

inline std::size_t bucket_of(std::string_view cell) { return LayoutTable::bucket(cell); }

inline bool pick_if_fits(const Layout& layout, const std::uint8_t* cell, std::uint8_t* digits) {
  for (std::size_t start = 0; start < layout.size; start += Layout::part_bytes) {
    const Layout::Part& part = layout.parts[start / Layout::part_bytes];
    for (std::size_t i = 0; i < Layout::part_bytes; ++i) {
      if (static_cast<std::uint8_t>(cell[start + i] - part.low[i]) > part.range[i]) return false;
      if (const std::uint8_t pick = part.picks[i]; pick != Layout::no_pick) {
        digits[i] = static_cast<std::uint8_t>(cell[start + pick] - part.low[pick] + '0');
      }
    }
  }
  return true;
}

#else

using PartTag = hn::FixedTag<std::uint8_t, Layout::part_bytes>;

HWY_INLINE std::size_t bucket_of(std::string_view cell) {
  const hn::CappedTag<std::uint8_t, LayoutTable::hashed_bytes> d;
  std::uint64_t digit_bits = 0;
  for (std::size_t i = 0; i < LayoutTable::hashed_bytes; i += hn::MaxLanes(d)) {
    const auto text = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(cell.data()) + i);
    std::uint64_t bits = 0;
    hn::StoreMaskBits(d, hn::Lt(hn::Sub(text, hn::Set(d, '0')), hn::Set(d, 10)),
                      reinterpret_cast<std::uint8_t*>(&bits));
    digit_bits |= bits << i;
  }
  return LayoutTable::bucket(digit_bits, cell.size());
}

HWY_INLINE bool pick_if_fits(const Layout& layout, const std::uint8_t* cell, std::uint8_t* digits) {
  const PartTag d;
  auto picked = hn::Set(d, '0');
  auto excess = hn::Zero(d);
  // Two parts at a time, so that numbers of mixed lengths take the same branches.
  for (std::size_t pair = 0; pair == 0 || pair * Layout::part_bytes < layout.size; pair += 2) {
    for (std::size_t i = pair; i < pair + 2; ++i) {
      const Layout::Part& part = layout.parts[i];
      const auto values =
          hn::Sub(hn::LoadU(d, cell + i * Layout::part_bytes), hn::Load(d, part.low.data()));
      excess = hn::Or(excess, hn::SaturatedSub(values, hn::Load(d, part.range.data())));
      picked = hn::Or(picked, hn::TableLookupBytesOr0(values, hn::Load(d, part.picks.data())));
    }
  }
  hn::StoreU(picked, d, digits);
  return hn::AllTrue(d, hn::Eq(excess, hn::Zero(d)));
}

#endif

inline void pick_digits(std::span<const std::string_view> cells, const LayoutTable& table,
                        char* text, Span* numbers, bool* pluses) {
  const Layout* const layouts = table.layouts.data();
  std::uint32_t end = 0;
  for (const std::string_view cell : cells) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(cell.data());
    auto* digits = reinterpret_cast<std::uint8_t*>(text) + end;
    const Layout* layout = &layouts[table.buckets[bucket_of(cell)]];
    while (layout != layouts &&
           !(layout->size == cell.size() && pick_if_fits(*layout, bytes, digits))) {
      layout = &layouts[layout->next];
    }
    end += max_digits;
    *numbers++ = {end - layout->digits, end};
    *pluses++ = layout->plus;
  }
}

}  // namespace blockbloom::simd::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
