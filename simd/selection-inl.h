// Turns a bitmap into row indices.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

// `rows_at(d, i)` gives the rows for bit i onwards. Whole vectors are stored, which stays within
// `count` rows because no more have been found than looked at.
template <class RowsAt>
HWY_INLINE std::size_t compress_rows(const std::uint8_t* bitmap, std::size_t count, RowsAt rows_at,
                                     std::uint32_t* rows) {
  const hn::ScalableTag<std::uint32_t> d;
  constexpr std::size_t lanes = hn::MaxLanes(decltype(d)());
  std::size_t found = 0;
  std::size_t i = 0;
  for (; i + 64 <= count; i += 64) {
    const auto word = read<std::uint64_t>(bitmap + i / 8);
    BLOCKBLOOM_UNROLL
    for (std::size_t bit = 0; bit < 64; bit += lanes) {
      const std::uint64_t bits = word >> bit & ((1U << lanes) - 1);
      // CompressStore is slow on Zen 4.
      hn::StoreU(
          hn::CompressBits(rows_at(d, i + bit), reinterpret_cast<const std::uint8_t*>(&bits)), d,
          rows + found);
      found += lanes == 1 ? bits : hwy::PopCount(bits);
    }
  }
  for (; i < count; ++i) {
    rows[found] = hn::GetLane(rows_at(hn::CappedTag<std::uint32_t, 1>(), i));
    found += bitmap[i / 8] >> i % 8 & 1U;
  }
  return found;
}

inline std::size_t rows_of_bits(const std::uint8_t* bitmap, std::size_t count, std::uint32_t first,
                                std::uint32_t* rows) {
  const auto rows_at = [first](auto d, std::size_t i) BLOCKBLOOM_INLINE_LAMBDA {
    return hn::Add(hn::Iota(d, 0), hn::Set(d, static_cast<std::uint32_t>(first + i)));
  };
  return compress_rows(bitmap, count, rows_at, rows);
}

inline std::size_t candidates_of_bits(const std::uint8_t* bitmap, std::size_t count,
                                      const std::uint32_t* candidates, std::uint32_t* rows) {
  const auto rows_at = [candidates](auto d, std::size_t i)
                           BLOCKBLOOM_INLINE_LAMBDA { return hn::LoadU(d, candidates + i); };
  return compress_rows(bitmap, count, rows_at, rows);
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
