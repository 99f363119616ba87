#define XXH_INLINE_ALL
#include <xxhash.h>

#include "simd/checksum.h"

namespace blockbloom::simd {

std::uint64_t checksum_baseline(const std::byte* bytes, std::size_t size, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes, size, seed);
}

}  // namespace blockbloom::simd
