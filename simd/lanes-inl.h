// The few operations on 64-bit lanes that Highway lacks, or lacks on its one-lane target.
// Like every -inl.h file, it is included once a target, by kernels.cpp.

#include <hwy/highway.h>

#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>

// For loops over a block's vectors or a group's keys, whose indices must become constants.
#define BLOCKBLOOM_UNROLL _Pragma("GCC unroll 16")
// A lambda does not inherit its target from Highway, or its inlining from its function.
#define BLOCKBLOOM_INLINE_LAMBDA __attribute__((always_inline)) HWY_ATTR

HWY_BEFORE_NAMESPACE();
namespace blockbloom::simd::HWY_NAMESPACE {

namespace hn = hwy::HWY_NAMESPACE;

using D64 = hn::ScalableTag<std::uint64_t>;
using V64 = hn::Vec<D64>;
inline constexpr std::size_t lanes64 = hn::MaxLanes(D64());

template <class T>
HWY_INLINE T read(const void* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

template <class H = V64>
HWY_INLINE H splat(std::uint64_t value) {
  if constexpr (std::is_same_v<H, V64>) {
    return hn::Set(D64(), value);
  } else {
    return value;
  }
}

// Single keys use these forms, and so does the one-lane target.

HWY_INLINE std::uint64_t multiply_low_halves(std::uint64_t a, std::uint64_t b) {
  return (a & 0xFFFFFFFF) * (b & 0xFFFFFFFF);
}

HWY_INLINE std::uint64_t rotate_low_half_by_16(std::uint64_t word) {
  return std::rotr(static_cast<std::uint32_t>(word), 16);
}

HWY_INLINE void store_bytes(std::uint64_t word, void* to) { std::memcpy(to, &word, sizeof word); }

HWY_INLINE void store_pairs(std::uint64_t a, std::uint64_t b, std::uint64_t* to) {
  to[0] = a;
  to[1] = b;
}

#if HWY_TARGET == HWY_SCALAR

template <class D>
HWY_INLINE hn::Vec<D> load_bytes(D d, const void* from) {
  return hn::Set(d, read<hn::TFromD<D>>(from));
}

template <class V>
HWY_INLINE void store_bytes(V v, void* to) {
  std::memcpy(to, &v.raw, sizeof v.raw);
}

HWY_INLINE V64 multiply_low_halves(V64 a, V64 b) {
  return splat(multiply_low_halves(a.raw, b.raw));
}
HWY_INLINE V64 swap_halves(V64 v) { return splat(std::rotr(v.raw, 32)); }
HWY_INLINE V64 rotate_low_half_by_16(V64 v) { return splat(rotate_low_half_by_16(v.raw)); }
HWY_INLINE V64 multiply(V64 v, std::uint64_t factor) { return splat(v.raw * factor); }
HWY_INLINE void store_pairs(V64 a, V64 b, std::uint64_t* to) { store_pairs(a.raw, b.raw, to); }
constexpr std::size_t pair_slot(std::size_t lane) { return 2 * lane; }

template <unsigned K, class D>
HWY_INLINE hn::Vec<D> widen_bytes(D d, const void* bytes, std::size_t first) {
  return hn::Set(d, static_cast<const std::uint8_t*>(bytes)[first]);
}

#else

using D32 = hn::ScalableTag<std::uint32_t>;
using D8 = hn::ScalableTag<std::uint8_t>;

template <class D>
HWY_INLINE hn::Vec<D> load_bytes(D d, const void* from) {
  const hn::Repartition<std::uint8_t, D> d8;
  return hn::BitCast(d, hn::LoadU(d8, static_cast<const std::uint8_t*>(from)));
}

template <class V>
HWY_INLINE void store_bytes(V v, void* to) {
  const hn::Repartition<std::uint8_t, hn::DFromV<V>> d8;
  hn::StoreU(hn::BitCast(d8, v), d8, static_cast<std::uint8_t*>(to));
}

HWY_INLINE V64 multiply_low_halves(V64 a, V64 b) {
  return hn::MulEven(hn::BitCast(D32(), a), hn::BitCast(D32(), b));
}

HWY_INLINE V64 swap_halves(V64 v) {
  return hn::BitCast(D64(), hn::Shuffle2301(hn::BitCast(D32(), v)));
}

HWY_INLINE V64 rotate_low_half_by_16(V64 v) {
  return hn::BitCast(D64(), hn::RotateRight<16>(hn::BitCast(D32(), v)));
}

#if HWY_MAX_BYTES == 64
HWY_INLINE V64 multiply(V64 v, std::uint64_t factor) { return hn::Mul(v, splat(factor)); }
#else
// Highway 1.0.3's own emulation does not know that the factor is a constant.
HWY_INLINE V64 multiply(V64 v, std::uint64_t factor) {
  const V64 cross = hn::Add(multiply_low_halves(v, splat(factor >> 32)),
                            multiply_low_halves(swap_halves(v), splat(factor)));
  return hn::Add(multiply_low_halves(v, splat(factor)), hn::ShiftLeft<32>(cross));
}
#endif

// Stores each lane of `a` beside that of `b`: the even lanes' pairs, then the odd lanes'.
HWY_INLINE void store_pairs(V64 a, V64 b, std::uint64_t* to) {
  store_bytes(hn::InterleaveLower(D64(), a, b), to);
  store_bytes(hn::InterleaveUpper(D64(), a, b), to + lanes64);
}

// Where store_pairs() puts a lane's pair, counting on through later vectors.
constexpr std::size_t pair_slot(std::size_t lane) {
  const std::size_t within = lane % lanes64;
  return 2 * (lane - within) + within % 2 * lanes64 + within / 2 * 2;
}

// Lane i gets byte first + i of the K at `bytes`. The broadcast is free with the load, and vectors
// of one block share it.
template <unsigned K, class D>
HWY_INLINE hn::Vec<D> widen_bytes(D d, const void* bytes, std::size_t first) {
  using Lane = hn::TFromD<D>;
  struct alignas(64) Indices {
    Lane of[K];
  };
  static constexpr Indices indices = [] {
    Indices table{};
    for (Lane i = 0; i < K; ++i) table.of[i] = static_cast<Lane>(0x8080808080808000) | i;
    return table;
  }();
  const auto source = K == 8 ? hn::BitCast(D8(), splat(read<std::uint64_t>(bytes)))
                             : hn::LoadDup128(D8(), static_cast<const std::uint8_t*>(bytes));
  return hn::BitCast(d, hn::TableLookupBytesOr0(source, load_bytes(D8(), indices.of + first)));
}

#endif

// The low byte of the AND of all lanes. Scalar units are idle here, and vector shuffles are not.
template <class V>
HWY_INLINE unsigned and_of_lanes(V v) {
  if constexpr (sizeof v < sizeof(std::uint64_t)) {
    return hn::GetLane(v);
  } else {
    std::uint64_t words[sizeof v / sizeof(std::uint64_t)];
    store_bytes(v, words);
    std::uint64_t all = ~std::uint64_t{0};
    BLOCKBLOOM_UNROLL
    for (const std::uint64_t word : words) all &= word;
    return static_cast<unsigned>(sizeof(hn::TFromV<V>) == 8 ? all : all & all >> 32);
  }
}

}  // namespace blockbloom::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();
