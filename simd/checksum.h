// XXH3_64bits_withSeed, compiled for each vector width that speeds it up.
#pragma once

#include <cstddef>
#include <cstdint>

namespace blockbloom::simd {

std::uint64_t checksum_baseline(const std::byte* bytes, std::size_t size, std::uint64_t seed);
std::uint64_t checksum_avx2(const std::byte* bytes, std::size_t size, std::uint64_t seed);

}  // namespace blockbloom::simd
