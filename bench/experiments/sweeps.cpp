// Every filter, across bits per key and across sizes: the data for the plots.
#include <bit>

#include "bench/experiments/experiments.h"
#include "bench/experiments/settings.h"
#include "bench/subjects/designs.h"
#include "bench/subjects/rebuilt.h"

namespace blockbloom::bench {
namespace {

// The slowest filters take 100 times as long a key as the fastest.
constexpr std::size_t sweep_step_keys = 64 * kib;

void sweep_bits_per_key(std::uint64_t load, const KeyType& type, const Effort& effort) {
  std::vector<std::size_t> sweep = {6, 8, 10, 13, 16, 20, 24, 32};
  if (effort.full) sweep.insert(sweep.end(), {36, 40});
  for (const std::size_t bits : sweep) {
    const std::size_t bytes = load * bits / 8;
    Contest contest("bits/" + std::to_string(bits),
                    {.shape = {bytes, load, type}, .step_keys = sweep_step_keys}, effort);
    for (const Layout layout : all_layouts) contest.add({blocked_design(layout)});
    contest.add({classic_design()})
        .add(peers({"boost-4x32", "boost-8x32", "boost-8x64", "boost-16x32"}, "native"));
    if (type.format == Keys::Format::int64) contest.add(peers({"one-word"}, "native"));
    // These need random keys, a power of two of bytes, or a small filter.
    if (type.file == nullptr) {
      contest.add(libbloom_designs());
      if (std::has_single_bit(bytes)) contest.add(acero_designs()).add(libparquet_designs());
    }
    contest.schedule_probes();
    if (effort.full) contest.schedule_inserts();
  }
}

void sweep_size(const Effort& effort) {
  for (std::size_t bytes = l1.bytes; bytes <= gib; bytes *= 4) {
    const auto [shape, rate] = fast_at_capacity(bytes);
    Contest contest("size/" + std::to_string(bytes), {.shape = shape, .step_keys = sweep_step_keys},
                    effort);
    contest
        .add({planned_design(0.01, Prefer::speed), planned_design(0.01, Prefer::memory),
              classic_design(), limit_design()})
        .add_at_rate(peers({"boost-8x32", "one-word"}, "native"), rate);
    // These cannot be filled by copying, and libparquet stops at 128 MiB.
    if (bytes <= 64 * mib) contest.add(acero_designs()).add(libparquet_designs());
    if (bytes <= (effort.full ? 64 : 16) * mib) contest.add(libbloom_designs());
    contest.schedule();
  }
}

}  // namespace

void schedule_sweeps(const Effort& effort) {
  // Few enough keys for L2. In L3, the curves would show the other tenants of a shared machine.
  sweep_bits_per_key(128 * kib, {}, effort);
  sweep_size(effort);
}

void schedule_own_keys(const KeyFile& keys, const Effort& effort) {
  const auto format = keys.strings().empty() ? Keys::Format::int64 : Keys::Format::string_view;
  sweep_bits_per_key(keys.members(), {.format = format, .file = &keys}, effort);
}

}  // namespace blockbloom::bench
