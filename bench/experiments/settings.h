// The sizes and loads that the experiments share.
#pragma once

#include <cstddef>
#include <string>

#include "bench/subject.h"
#include "blockbloom/plan.h"

namespace blockbloom::bench {

inline constexpr std::size_t kib = std::size_t{1} << 10;
inline constexpr std::size_t mib = std::size_t{1} << 20;
inline constexpr std::size_t gib = std::size_t{1} << 30;

// A filter size, named for the memory that holds it on a recent server CPU.
struct Level {
  const char* name;
  std::size_t bytes;

  [[nodiscard]] std::string point_of(const std::string& experiment,
                                     const std::string& detail = "") const {
    return experiment + "/" + name + (detail.empty() ? "" : ":" + detail);
  }
};
inline constexpr Level l1 = {"L1", 16 * kib};
inline constexpr Level l2 = {"L2", 512 * kib};
inline constexpr Level l3 = {"L3", 4 * mib};
inline constexpr Level dram = {"DRAM", gib};

// A blockbloom filter that is as full as its promised rate allows.
struct Setting {
  Shape shape;
  double rate;  // expected, so a little under the promise
};

inline Setting at_capacity(std::size_t bytes, double promised_rate = 0.01,
                           Layout layout = Layout::k8x64) {
  const Plan plan = Plan::of(layout, bytes / block_bytes);
  const std::uint64_t load = plan.capacity_at(promised_rate);
  return {{bytes, load}, plan.rate_at(load)};
}

// The same, in the layout of the fast plan.
inline Setting fast_at_capacity(std::size_t bytes, double promised_rate = 0.01) {
  return at_capacity(bytes, promised_rate, plan(1'000'000, promised_rate, Prefer::speed).layout());
}

}  // namespace blockbloom::bench
