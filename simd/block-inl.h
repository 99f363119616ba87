// What can be done to one block for one key.

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

template <class Layout>
struct Block {
  using Word = typename Layout::Word;
  using D = typename Layout::D;
  using V = hn::Vec<D>;
  // A block is k / lanes vectors. Loops over them count in words.
  static constexpr std::size_t lanes = hn::MaxLanes(D());

  static HWY_INLINE V load(const std::byte* block, std::size_t word) {
    return load_bytes(D(), block + word * sizeof(Word));
  }
  static HWY_INLINE void store(V v, std::byte* block, std::size_t word) {
    store_bytes(v, block + word * sizeof(Word));
  }
  static HWY_INLINE V key_bits(const std::uint64_t* positions, std::size_t word) {
    return bit_at(Layout::shifts(positions, word));
  }

  // The lowest bit of every lane is set if the block has all of the key's bits.
  static HWY_INLINE V found_in_lowest_bits(const std::byte* block, const std::uint64_t* positions) {
    V found = to_lowest_bit(load(block, 0), Layout::shifts(positions, 0));
    BLOCKBLOOM_UNROLL
    for (std::size_t word = lanes; word < Layout::k; word += lanes) {
      found = hn::And(found, to_lowest_bit(load(block, word), Layout::shifts(positions, word)));
    }
    return found;
  }

  static HWY_INLINE bool contains(const std::byte* block, const std::uint64_t* positions) {
    if constexpr (lanes == Layout::k && positions_wrap) {
      return hn::AllTrue(D(), hn::TestBit(load(block, 0), key_bits(positions, 0)));
    }
    return all_lowest_bits_set(found_in_lowest_bits(block, positions));
  }

  static HWY_INLINE void insert(std::byte* block, const std::uint64_t* positions) {
    insert(block, positions, block);
  }
  static HWY_INLINE void insert(const std::byte* block, const std::uint64_t* positions,
                                std::byte* to) {
    V bits[Layout::k / lanes];
    // All are read before any is stored: a store might, for all the compiler knows, change them.
    BLOCKBLOOM_UNROLL
    for (std::size_t word = 0; word < Layout::k; word += lanes) {
      bits[word / lanes] = hn::Or(load(block, word), key_bits(positions, word));
    }
    BLOCKBLOOM_UNROLL
    for (std::size_t word = 0; word < Layout::k; word += lanes) {
      store(bits[word / lanes], to, word);
    }
  }

  // Adds or subtracts one at each of the key's counters, bar those at 15, and sets the block to the
  // counters that are not zero. The counters are bit-sliced, so this is a ripple carry.
  template <bool Up>
  static HWY_INLINE void count(std::byte* block, std::byte* counters,
                               const std::uint64_t* positions) {
    BLOCKBLOOM_UNROLL_KEYS
    for (std::size_t word = 0; word < Layout::k; word += lanes) {
      V planes[counter_planes];
      BLOCKBLOOM_UNROLL
      for (std::size_t i = 0; i < counter_planes; ++i) {
        planes[i] = load(counters + i * Layout::block_bytes, word);
      }
      const V full = hn::And(hn::And(planes[0], planes[1]), hn::And(planes[2], planes[3]));
      V carry = hn::AndNot(full, key_bits(positions, word));
      V not_zero = hn::Zero(D());
      BLOCKBLOOM_UNROLL
      for (std::size_t i = 0; i < counter_planes; ++i) {
        const V sum = hn::Xor(planes[i], carry);
        carry = hn::And(carry, Up ? planes[i] : sum);
        not_zero = hn::Or(not_zero, sum);
        store(sum, counters + i * Layout::block_bytes, word);
      }
      store(not_zero, block, word);
    }
  }
};

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
