// Every filter, across bits a key and across sizes: the data for the plots.
#include <bit>

#include "bench/experiments/experiments.h"
#include "bench/experiments/settings.h"
#include "bench/subjects/designs.h"

namespace blockbloom::bench {
namespace {

// The slowest filters take 100 times as long a key as the fastest.
constexpr std::size_t sweep_step_keys = 64 * kib;

void sweep_bits_per_key(const Effort& effort) {
  // Few enough for L2. In L3, the curves would show the other tenants of a shared machine.
  constexpr std::uint64_t load = 128 * kib;
  std::vector<std::size_t> sweep = {6, 8, 10, 13, 16, 20, 24, 32};
  if (effort.full) sweep.insert(sweep.end(), {36, 40});
  for (const std::size_t bits : sweep) {
    Contest contest("bits/" + std::to_string(bits),
                    {.shape = {load * bits / 8, load}, .step_keys = sweep_step_keys}, effort);
    contest.add({blocked_design(8), blocked_design(16), classic_design()})
        .add(only(boost_native_designs(), {"32x4", "32x8", "64x8", "32x16"}))
        .add(libbloom_designs());
    if (std::has_single_bit(bits)) contest.add(acero_designs()).add(libparquet_designs());
    contest.schedule_probes();
    if (effort.full) contest.schedule_inserts();
  }
}

void sweep_size(const Effort& effort) {
  for (std::size_t bytes = l1.bytes; bytes <= (effort.full ? 4 * gib : gib); bytes *= 4) {
    const auto [shape, rate] = at_capacity(bytes);
    Contest contest("size/" + std::to_string(bytes), {.shape = shape, .step_keys = sweep_step_keys},
                    effort);
    contest.add({blocked_design(8), limit_design()})
        .add_at_rate(only(boost_native_designs(), {"32x8"}), rate);
    if (bytes <= gib) contest.add({classic_design()});
    // These cannot be filled by copying, and libparquet stops at 128 MiB.
    if (bytes <= 64 * mib) contest.add(acero_designs()).add(libparquet_designs());
    if (bytes <= (effort.full ? 64 : 16) * mib) contest.add(libbloom_designs());
    contest.schedule();
  }
}

}  // namespace

void schedule_sweeps(const Effort& effort) {
  sweep_bits_per_key(effort);
  sweep_size(effort);
}

}  // namespace blockbloom::bench
