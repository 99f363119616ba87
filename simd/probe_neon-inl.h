// probe_group() for NEON, where one table look-up over four registers fetches the bytes that hold a
// key's bits from anywhere in its block. Shifting each word takes three times the instructions.

#if HWY_ARCH_ARM_A64 && HWY_TARGET != HWY_SCALAR
HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

struct FoundBytes {
  uint8x8_t all_found;  // a byte of ones for each key that has all its bits

  [[nodiscard]] HWY_INLINE unsigned bits() const {
    return vaddv_u8(vand_u8(all_found, vcreate_u8(0x8040201008040201)));
  }
};

template <unsigned K>
HWY_INLINE FoundBytes probe_group(const std::byte* blocks, const Group<Blocked<K>>& group) {
  // A vector holds 16 positions. At K = 8 the second key's bytes start at 64, out of the first
  // key's table, where a look-up gives zero.
  constexpr std::size_t keys_a_vector = 16 / K;
  static constexpr std::array<std::uint8_t, 16> word_starts = [] {
    std::array<std::uint8_t, 16> starts{};
    for (unsigned i = 0; i < starts.size(); ++i) starts[i] = static_cast<std::uint8_t>(i * 64 / K);
    return starts;
  }();
  const auto* bytes = reinterpret_cast<const std::uint8_t*>(blocks);

  uint8x16_t missing[group_keys / keys_a_vector];
  BLOCKBLOOM_UNROLL
  for (std::size_t key = 0; key < group_keys; key += keys_a_vector) {
    const uint8x16_t positions =
        vld1q_u8(reinterpret_cast<const std::uint8_t*>(group.positions(key)));
    const uint8x16_t places = vsraq_n_u8(vld1q_u8(word_starts.data()), positions, 3);
    uint8x16_t held = vqtbl4q_u8(vld1q_u8_x4(bytes + group.offsets[key]), places);
    if constexpr (keys_a_vector == 2) {
      held |= vqtbl4q_u8(vld1q_u8_x4(bytes + group.offsets[key + 1]), places ^ vdupq_n_u8(64));
    }
    const uint8x16_t wanted =
        vshlq_u8(vdupq_n_u8(1), vreinterpretq_s8_u8(positions & vdupq_n_u8(7)));
    missing[key / keys_a_vector] = vbicq_u8(wanted, held);
  }

  // Pairwise maxima halve each key's bytes, down to one.
  const auto of_four = [](const uint8x16_t* v) {
    return vpmaxq_u8(vpmaxq_u8(v[0], v[1]), vpmaxq_u8(v[2], v[3]));
  };
  uint8x16_t two_a_key = of_four(missing);
  if constexpr (K == 16) two_a_key = vpmaxq_u8(two_a_key, of_four(missing + 4));
  return {vceqz_u8(vget_low_u8(vpmaxq_u8(two_a_key, two_a_key)))};
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
#endif
