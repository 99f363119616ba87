// xxHash picks its vector code by compiler flag, so this file alone is built with -mavx2. Nothing
// in it but checksum_avx2 is visible to the linker.

#define XXH_INLINE_ALL
#include <xxhash.h>

#include "simd/checksum.h"

namespace blockbloom::simd {

std::uint64_t checksum_avx2(const std::byte* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace blockbloom::simd
