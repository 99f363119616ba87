// Where a key's bits go. A layout hashes a vector of keys, names each one's block, and keeps a few
// bytes a key from which its bit positions can be read back, one position a word of the block.

#include "blockbloom/hasher.h"
#include "simd/kernels.h"

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

// A layout's hash is this many calls of its mix(), and then its finish().
inline constexpr std::size_t mix_steps = 4;

struct Hashes {
  V64 whole;
  V64 swapped;  // each low half is the high half of `whole`, ready to multiply
};

// K bits a key, one in each word of a 64-byte block.
template <unsigned K>
struct Blocked {
  using Word = std::conditional_t<K == 8, std::uint64_t, std::uint32_t>;
  using D = hn::ScalableTag<Word>;
  static constexpr unsigned k = K;
  static constexpr std::size_t block_bytes = 64;
  static constexpr std::size_t position_words = K / 8;

  // A round of the Hasher, whose closing swap is left to the next call.
  static HWY_INLINE V64 mix(V64 h, std::size_t step, const Words& words) {
    h = step == 0 ? hn::Xor(h, splat(words.salt)) : swap_halves(h);
    return hn::Xor(h, multiply_low_halves(h, splat(detail::round_multipliers[step])));
  }
  static HWY_INLINE Hashes finish(V64 h) { return {swap_halves(h), h}; }

  // The block's number is in the high half. Without the low half's carry, blocks are loaded
  // unevenly: 57% more false positives at 116 GiB.
  static HWY_INLINE V64 block(Hashes hashes, V64 block_count) {
    return hn::Add(multiply_low_halves(hashes.swapped, block_count),
                   hn::ShiftRight<32>(multiply_low_halves(hashes.whole, block_count)));
  }
  static HWY_INLINE std::uint64_t block(std::uint64_t hash, std::uint64_t block_count) {
    return scale(hash, block_count);
  }

  // Writes position_words words for each lane; see slot(). H is V64, or one key's std::uint64_t.
  template <class H>
  static HWY_INLINE void store_positions(H hash, std::uint64_t* to) {
    const H in_word = splat<H>(0x0101010101010101 * (positions_wrap ? 0xFF : sizeof(Word) * 8 - 1));
    // 0x9E3779B1 here has a skewed top byte: 2% more false positives.
    const H first = multiply_low_halves(hash, splat<H>(0xFF51AFD7)) & in_word;
    if constexpr (K == 8) {
      store_bytes(first, to);
    } else {
      // Without the rotation, the second eight follow the first: twice the false positives.
      const H rotated = rotate_low_half_by_16(hash);
      store_pairs(first, multiply_low_halves(rotated, splat<H>(0xDFB21C65)) & in_word, to);
    }
  }

  // Which of the stored words begins the positions of key `key`.
  static constexpr std::size_t slot(std::size_t key) { return K == 8 ? key : pair_slot(key); }

  // The bit positions in a block's words, from word `first` on.
  static HWY_INLINE hn::Vec<D> shifts(const std::uint64_t* positions, std::size_t first) {
    return widen_bytes<K>(D(), reinterpret_cast<const std::uint8_t*>(positions), first);
  }
};

// Parquet's split block: 8 bits a value, one in each word of a 32-byte block.
struct SplitBlock {
  using Word = std::uint32_t;
  using D = hn::CappedTag<Word, 8>;
  static constexpr unsigned k = 8;
  static constexpr std::size_t block_bytes = 32;
  static constexpr std::size_t position_words = 1;

  // XXH64 with seed 0, of each lane's 8 bytes or of its low 4.
  static HWY_INLINE V64 mix(V64 h, std::size_t step, const Words& words) {
    constexpr std::uint64_t prime1 = 0x9E3779B185EBCA87;
    constexpr std::uint64_t prime2 = 0xC2B2AE3D27D4EB4F;
    constexpr std::uint64_t prime3 = 0x165667B19E3779F9;
    constexpr std::uint64_t prime4 = 0x85EBCA77C2B2AE63;
    constexpr std::uint64_t prime5 = 0x27D4EB2F165667C5;
    if (step == 2) return multiply(hn::Xor(h, hn::ShiftRight<33>(h)), prime2);
    if (step == 3) return multiply(hn::Xor(h, hn::ShiftRight<29>(h)), prime3);
    if (words.holds == Holds::keys32) {
      if (step == 0) return multiply(hn::And(h, splat(0xFFFFFFFF)), prime1);
      h = hn::RotateRight<64 - 23>(hn::Xor(h, splat(prime5 + 4)));
      return hn::Add(multiply(h, prime2), splat(prime3));
    }
    if (step == 0) return multiply(hn::RotateRight<64 - 31>(multiply(h, prime2)), prime1);
    h = hn::RotateRight<64 - 27>(hn::Xor(h, splat(prime5 + 8)));
    return hn::Add(multiply(h, prime1), splat(prime4));
  }
  static HWY_INLINE Hashes finish(V64 h) {
    return {hn::Xor(h, hn::ShiftRight<32>(h)), swap_halves(h)};
  }

  static HWY_INLINE V64 block(Hashes hashes, V64 block_count) {
    return multiply_low_halves(hashes.swapped, block_count);
  }
  static HWY_INLINE std::uint64_t block(std::uint64_t hash, std::uint64_t block_count) {
    return (hash >> 32) * block_count >> 32;
  }

  template <class H>
  static HWY_INLINE void store_positions(H hash, std::uint64_t* to) {
    store_bytes(hash, to);
  }
  static constexpr std::size_t slot(std::size_t key) { return key; }

  static HWY_INLINE hn::Vec<D> shifts(const std::uint64_t* positions, std::size_t first) {
    alignas(32) static constexpr Word salts[k] = {0x47B6137B, 0x44974D91, 0x8824AD5B, 0xA2B7289D,
                                                  0x705495C7, 0x2DF1424B, 0x9EFC4947, 0x5C6BFB31};
    const auto low_half = hn::Set(D(), read<Word>(positions));
    return hn::ShiftRight<27>(hn::Mul(low_half, hn::Load(D(), salts + first)));
  }
};

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
