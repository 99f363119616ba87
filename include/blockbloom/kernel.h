// Which instruction set the library runs on. All kernels read and write the same bytes.
//
// The fastest one that the CPU has is chosen at first use, unless the environment variable
// BLOCKBLOOM_TARGET names another. If it names none that can run here, that first use (making or
// opening a filter) throws InvalidArgument. A host's own use of Highway is not affected, and nor
// are single-key calls that were inlined into the caller's code.
#pragma once

#include <string_view>
#include <vector>

namespace blockbloom {

// The running kernel: "avx512vbmi", "avx512", "avx2", "neon" or "baseline". Like the names below,
// it is static and ends in a NUL.
[[nodiscard]] std::string_view kernel_name();

// The kernels that this build can run on this CPU, fastest first.
[[nodiscard]] std::vector<std::string_view> supported_kernels();

// Switches the whole process, at any time. Throws InvalidArgument for a name that is not supported.
void force_kernel(std::string_view name);

}  // namespace blockbloom
