// Our two plans against the fastest peers, at an equal measured rate.
#include "bench/experiments/experiments.h"
#include "bench/experiments/settings.h"
#include "bench/subjects/designs.h"
#include "bench/subjects/rebuilt.h"
#include "blockbloom/kernel.h"

namespace blockbloom::bench {
namespace {

std::vector<Call> every_kernel() {
  std::vector<Call> calls;
  for (const std::string_view kernel : supported_kernels()) {
    calls.push_back({.name = std::string(kernel), .kernel = kernel});
  }
  return calls;
}

std::vector<Design> rivals_in(const Level& level, double rate) {
  // From DRAM, where each takes a gigabyte, only blocks that never span two lines.
  if (level.bytes == dram.bytes) return peers({"boost-8x32", "boost-8x64"});
  // With few bits per key, a low rate takes memory out of all proportion.
  if (rate < 1e-3) return peers({"boost-8x32", "boost-8x64", "boost-16x32"});
  return peers({"boost-4x32", "boost-6x32", "boost-8x32", "boost-4x64", "boost-8x64", "one-word"});
}

void race_at(const Level& level, const std::string& label, double promised, const Effort& effort) {
  const auto [shape, rate] = fast_at_capacity(level.bytes, promised);
  Contest(level.point_of("headline", label), {shape}, effort)
      .add({planned_design(promised, Prefer::speed).with(every_kernel()),
            planned_design(promised, Prefer::memory).with(every_kernel()), limit_design()})
      .add_at_rate(rivals_in(level, promised), rate)
      .schedule();
}

}  // namespace

void schedule_cached_headline(const Effort& effort) {
  Effort share = effort;
  share.rounds = (effort.rounds + 1) / 2;  // it runs three times
  for (const Level& level : {l1, l2, l3}) {
    race_at(level, "1%", 0.01, share);
    race_at(level, "0.1%", 0.001, share);
  }
  race_at(l2, "1e-5", 1e-5, share);
}

void schedule_dram_headline(const Effort& effort) {
  race_at(dram, "1%", 0.01, effort);
  race_at(dram, "0.1%", 0.001, effort);
}

}  // namespace blockbloom::bench
