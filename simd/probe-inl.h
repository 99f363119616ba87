// Probes a group of eight keys. Lanes are reduced once for the group, never once a key.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

template <class Layout>
HWY_INLINE unsigned probe_group(const std::byte* blocks, const Group<Layout>& group) {
  using B = Block<Layout>;
  const typename B::D d;
  auto found = hn::Zero(d);
  BLOCKBLOOM_UNROLL
  for (std::size_t i = 1; i <= group_keys; ++i) {
    const std::size_t key = group_keys - i;
    const auto bits = B::found_in_lowest_bits(blocks + group.offset(key), group.positions(key));
    found = hn::OrAnd(hn::Add(found, found), bits, hn::Set(d, 1));
  }
  return and_of_lanes(found);
}

#if HWY_TARGET == HWY_AVX3_DL

// vpmultishiftqb gives each byte of a 64-bit lane the lane's bits from any position on. With the
// keys' positions transposed, so that a lane has one word's positions for all of them, a masked one
// tests every word of a key's block, and leaves the answers in that key's bytes.

// Bit 8 * w + b of the result is the block's bit at the position in byte b of lane w. Key
// `first + i * Step` has the i-th run of Step bytes.
template <std::size_t Step, class Layout>
HWY_INLINE unsigned multishift(const std::byte* blocks, const Group<Layout>& group,
                               std::size_t first, __m512i positions) {
  constexpr std::uint64_t first_key_bytes = 0x0101010101010101 * ((1 << Step) - 1);
  __m512i found =
      _mm512_multishift_epi64_epi8(positions, _mm512_loadu_si512(blocks + group.offset(first)));
  BLOCKBLOOM_UNROLL
  for (std::size_t key = Step; key < group_keys; key += Step) {
    found =
        _mm512_mask_multishift_epi64_epi8(found, first_key_bytes << key, positions,
                                          _mm512_loadu_si512(blocks + group.offset(first + key)));
  }
  std::uint64_t bits = _mm512_test_epi8_mask(found, _mm512_set1_epi8(1));
  bits &= bits >> 32;
  bits &= bits >> 16;
  return static_cast<unsigned>(bits & bits >> 8);
}

// Gathers into lane w the positions for its Step words, from 8 / Step keys' runs of 8 * Step bytes.
template <std::size_t Step>
HWY_INLINE __m512i transpose(const std::uint64_t* positions) {
  alignas(64) static constexpr std::array<std::uint8_t, 64> from = [] {
    std::array<std::uint8_t, 64> table{};
    for (std::size_t i = 0; i < table.size(); ++i) {
      table[i] = static_cast<std::uint8_t>(i % 8 / Step * 8 * Step + i / 8 * Step + i % Step);
    }
    return table;
  }();
  return _mm512_permutexvar_epi8(_mm512_load_si512(from.data()), _mm512_load_si512(positions));
}

HWY_INLINE unsigned probe_group(const std::byte* blocks, const Group<Blocked<8>>& group) {
  return multishift<1>(blocks, group, 0, transpose<1>(group.positions(0)));
}

HWY_INLINE unsigned probe_group(const std::byte* blocks, const Group<Blocked<16>>& group) {
  const __m512i odd_words_are_high = _mm512_set1_epi16(32 << 8);
  const unsigned even =
      multishift<2>(blocks, group, 0, transpose<2>(group.positions(0)) | odd_words_are_high);
  const unsigned odd =
      multishift<2>(blocks, group, 1, transpose<2>(group.positions(1)) | odd_words_are_high);
  return (even & even >> 1 & 0x55) | (odd & odd << 1 & 0xAA);
}

#endif

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
