// The sizes and loads that the experiments share.
#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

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

inline Setting at_capacity(std::size_t bytes, double promised_rate = 0.01, unsigned k = 8) {
  const Plan plan{.blocks = bytes / block_bytes, .k = k};
  const std::uint64_t load = plan.capacity_at(promised_rate);
  return {{bytes, load}, plan.rate_at(load)};
}

// The designs whose names have one of these endings.
inline std::vector<Design> only(std::vector<Design> designs,
                                const std::vector<std::string>& endings) {
  std::erase_if(designs, [&](const Design& design) {
    return std::none_of(endings.begin(), endings.end(),
                        [&](const std::string& ending) { return design.name.ends_with(ending); });
  });
  return designs;
}

}  // namespace blockbloom::bench
