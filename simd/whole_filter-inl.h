// Passes over a whole filter: union, intersection, fold and census.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

inline constexpr std::size_t vector_bytes = lanes64 * sizeof(std::uint64_t);

template <bool Unite>
void combine(std::byte* into, const std::byte* from, std::uint64_t block_count) {
  for (std::size_t at = 0; at < block_count * 64; at += vector_bytes) {
    const V64 a = load_bytes(D64(), into + at);
    const V64 b = load_bytes(D64(), from + at);
    store_bytes(Unite ? hn::Or(a, b) : hn::And(a, b), into + at);
  }
}

inline void fold(std::byte* into, const std::byte* from, std::uint64_t block_count,
                 std::uint64_t factor) {
  for (std::uint64_t block = 0; block < block_count; ++block, into += 64) {
    std::array<V64, 64 / vector_bytes> any{};
    for (V64& part : any) part = hn::Zero(D64());
    for (std::uint64_t neighbour = 0; neighbour < factor; ++neighbour, from += 64) {
      for (std::size_t i = 0; i < any.size(); ++i) {
        any[i] = hn::Or(any[i], load_bytes(D64(), from + i * vector_bytes));
      }
    }
    for (std::size_t i = 0; i < any.size(); ++i) store_bytes(any[i], into + i * vector_bytes);
  }
}

// A block passes a stranger with the product of its words' fills.
template <class Layout>
Census census(const std::byte* blocks, std::uint64_t block_count) {
  using B = Block<Layout>;
  using Word = typename Layout::Word;
  constexpr std::size_t run_blocks = 32;
  constexpr double full_word = sizeof(Word) * 8;
  Census total;
  for (std::uint64_t first = 0; first < block_count; first += run_blocks) {
    const std::size_t count = std::min(run_blocks, block_count - first);
    alignas(64) Word counts[run_blocks * Layout::k];
    auto bits_set = hn::Zero(typename B::D());
    for (std::size_t word = 0; word < count * Layout::k; word += B::lanes) {
      const auto set = hn::PopulationCount(B::load(blocks + first * 64, word));
      bits_set = hn::Add(bits_set, set);
      store_bytes(set, counts + word);
    }
    total.bits_set += hn::GetLane(hn::SumOfLanes(typename B::D(), bits_set));
    for (std::size_t block = 0; block < count; ++block) {
      double chance = 1;
      // Eight counts multiply exactly in 64 bits.
      for (std::size_t half = 0; half < Layout::k; half += 8) {
        std::int64_t product = 1;
        for (std::size_t word = 0; word < 8; ++word) {
          product *= static_cast<std::int64_t>(counts[block * Layout::k + half + word]);
        }
        chance *= static_cast<double>(product);
      }
      total.pass_chances += chance;
    }
  }
  for (unsigned word = 0; word < Layout::k; ++word) total.pass_chances /= full_word;
  return total;
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
