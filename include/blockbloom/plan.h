// Sizing, by the exact model of a blocked filter. Nothing here allocates a filter.
#pragma once

#include <cstddef>
#include <cstdint>

namespace blockbloom {

inline constexpr std::size_t block_bytes = 64;
// One block short of 256 GiB.
inline constexpr std::uint64_t max_blocks = 0xFFFFFFFF;
// A key's bits come from 32 bits of its hash, so lower rates cost memory out of all proportion.
// ClassicFilter has no such floor.
inline constexpr double min_rate = 1e-8;

// The shape of a filter, and what it promises. Get one from plan(), or write
// Plan{.blocks = 1024, .k = 8} for a shape that promises nothing.
struct Plan {
  std::uint64_t blocks = 1;  // 1 to max_blocks
  unsigned k = 8;            // bits set by a key: 8 or 16
  std::uint64_t keys = 0;    // with up to this many distinct keys...
  double rate = 0;           // ...the false-positive rate is at most this

  [[nodiscard]] constexpr std::uint64_t size_bytes() const noexcept { return blocks * block_bytes; }

  // The false-positive rate to expect with `load` distinct keys.
  [[nodiscard]] double rate_at(std::uint64_t load) const;

  // The rate that can be promised with `load` distinct keys: rate_at(), plus a margin for the luck
  // of the one filter that you build.
  [[nodiscard]] double promise_at(std::uint64_t load) const;

  // The most distinct keys for which `promised_rate`, from 0 to below 1, can be promised.
  [[nodiscard]] std::uint64_t capacity_at(double promised_rate) const;

  // Throws InvalidArgument if a field is out of range.
  void validate() const;

  friend bool operator==(const Plan&, const Plan&) = default;
};

// How the block count is rounded. It decides which factors Filter::folded() takes.
enum class Rounding : std::uint8_t {
  tight,         // by under 1%, to a multiple of a power of two
  power_of_two,  // for a key count that is unknown: plan for the most, and fold afterwards
};

// The smallest filter that holds `keys` distinct keys at a false-positive rate of at most `rate`.
// 0.01 is a good default, at about 10 bits a key. Zero keys give one block. Throws InvalidArgument
// if the rate is not from min_rate to below 1, or if the filter would pass max_blocks.
[[nodiscard]] Plan plan(std::uint64_t keys, double rate, Rounding rounding = Rounding::tight);

// The filter of at most `bytes` with the lowest rate for `keys` distinct keys. Throws
// InvalidArgument if `bytes` is under one block or over 256 GiB.
[[nodiscard]] Plan plan_for_memory(std::uint64_t keys, std::uint64_t bytes,
                                   Rounding rounding = Rounding::tight);

}  // namespace blockbloom
