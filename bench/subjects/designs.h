// Every filter that the harness can time. A peer that was not found at build time has no designs.
#pragma once

#include <vector>

#include "bench/subject.h"
#include "blockbloom/plan.h"

namespace blockbloom::bench {

// blockbloom, through its public API.
Design blocked_design(Layout layout);  // of the shape's size, and named as the layout is
// As plan() sizes it for the shape's load. Named "fast" or "smallest".
Design planned_design(double rate, Prefer prefer);
Design hashing_design();  // no filter: only hashes the keys
Design mapped_design();   // 8x64, saved and then probed in its file
Design c_api_design();
Design classic_design();
Design parquet_design();
inline constexpr std::uint64_t growing_initial_keys = 2048;
Design growing_design(double rate);

// The scalar reference, at 8x64.
Design reference_design();
// No filter: only touches the line that each key picks. The size must be a power of two.
Design limit_design();

// The packaged peers. rebuilt.h has those that are compiled here.
std::vector<Design> acero_designs();
std::vector<Design> libparquet_designs();
std::vector<Design> libbloom_designs();

}  // namespace blockbloom::bench
