// Not part of the public API. Single-key calls go from the caller's code straight to the kernel,
// because one more call on the way makes them half as slow again.
#pragma once

#include <atomic>
#include <cstddef>
#include <cstdint>

namespace blockbloom::detail {

struct Blocks {
  std::byte* data;
  std::uint64_t count;
};

using ProbeOne = bool (*)(const Blocks& blocks, std::uint64_t hash) noexcept;
using InsertOne = void (*)(const Blocks& blocks, std::uint64_t hash) noexcept;

// The running kernel's, for one layout.
struct SingleKeyCalls {
  std::atomic<ProbeOne> probe;
  std::atomic<InsertOne> insert;
};

}  // namespace blockbloom::detail
