// Every filter that the harness can time. A peer that was not found at build time has no designs.
#pragma once

#include <vector>

#include "bench/subject.h"

namespace blockbloom::bench {

// blockbloom, through its public API.
Design blocked_design(unsigned k);
Design mapped_design();  // k = 8, saved and then probed in its file
Design c_api_design();
Design classic_design();
Design parquet_design();
inline constexpr std::uint64_t growing_initial_keys = 2048;
Design growing_design(double rate);

// The scalar reference, at k = 8.
Design reference_design();
// No filter: only touches the line that each key picks. The size must be a power of two.
Design limit_design();

// Named boost-BUILD-WORDxK, as in boost-native-32x8 for fast_multiblock32<8>.
[[gnu::visibility("default")]] std::vector<Design> boost_native_designs();
[[gnu::visibility("default")]] std::vector<Design> boost_avx2_designs();
std::vector<Design> acero_designs();
std::vector<Design> libparquet_designs();
std::vector<Design> libbloom_designs();

}  // namespace blockbloom::bench
