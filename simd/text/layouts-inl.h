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

template <class D>
HWY_INLINE std::uint64_t mask_bits(D d, hn::Mask<D> mask) {
  std::uint64_t bits = 0;
  hn::StoreMaskBits(d, mask, reinterpret_cast<std::uint8_t*>(&bits));
  return bits;
}

HWY_INLINE std::size_t bucket_of(std::string_view cell) {
  const hn::CappedTag<std::uint8_t, LayoutTable::hashed_bytes> d;
  std::uint64_t digits = 0;
  std::uint64_t spaces = 0;
  for (std::size_t i = 0; i < LayoutTable::hashed_bytes; i += hn::MaxLanes(d)) {
    const auto text = hn::LoadU(d, reinterpret_cast<const std::uint8_t*>(cell.data()) + i);
    digits |= mask_bits(d, hn::Lt(hn::Sub(text, hn::Set(d, '0')), hn::Set(d, 10))) << i;
    spaces |= mask_bits(d, hn::Eq(text, hn::Set(d, ' '))) << i;
  }
  return LayoutTable::bucket(digits, spaces, cell.size());
}

HWY_INLINE void pick_part(const Layout& layout, const std::uint8_t* cell, std::size_t index,
                          hn::Vec<PartTag>& picked, hn::Vec<PartTag>& excess) {
  const PartTag d;
  const Layout::Part& part = layout.parts[index];
  const auto values =
      hn::Sub(hn::LoadU(d, cell + index * Layout::part_bytes), hn::Load(d, part.low.data()));
  excess = hn::Or(excess, hn::SaturatedSub(values, hn::Load(d, part.range.data())));
  picked = hn::Or(picked, hn::TableLookupBytesOr0(values, hn::Load(d, part.picks.data())));
}

HWY_INLINE bool pick_if_fits(const Layout& layout, const std::uint8_t* cell, std::uint8_t* digits) {
  const PartTag d;
  auto picked = hn::Set(d, '0');
  auto excess = hn::Zero(d);
  // Two parts at a time, so that numbers of mixed lengths take the same branches.
  pick_part(layout, cell, 0, picked, excess);
  pick_part(layout, cell, 1, picked, excess);
  if (HWY_UNLIKELY(layout.size > 2 * Layout::part_bytes)) {
    pick_part(layout, cell, 2, picked, excess);
    pick_part(layout, cell, 3, picked, excess);
  }
  hn::StoreU(picked, d, digits);
  return hn::AllTrue(d, hn::Eq(excess, hn::Zero(d)));
}

#endif

inline void pick_digits(std::span<const std::string_view> cells, const LayoutTable& table,
                        char* text, Span* numbers, bool* pluses) {
  // A pass of its own, as one long chain of loads a cell leaves the core idle.
  for (std::size_t i = 0; i < cells.size(); ++i)
    numbers[i].begin = table.buckets[bucket_of(cells[i])];

  const Layout* const layouts = table.layouts.data();
  for (std::size_t i = 0; i < cells.size(); ++i) {
    const auto* bytes = reinterpret_cast<const std::uint8_t*>(cells[i].data());
    auto* digits = reinterpret_cast<std::uint8_t*>(text) + i * max_digits;
    const Layout* layout = &layouts[numbers[i].begin];
    while (HWY_UNLIKELY(layout->size != cells[i].size() || !pick_if_fits(*layout, bytes, digits)) &&
           layout != layouts) {
      layout = &layouts[layout->next];
    }
    const auto end = static_cast<std::uint32_t>((i + 1) * max_digits);
    numbers[i] = {end - layout->digits, end};
    pluses[i] = layout->plus;
  }
}

}  // namespace blockbloom::simd::text::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
