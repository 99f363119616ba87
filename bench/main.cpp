// Takes Google Benchmark's flags, --full, --rounds=N and --keys=FILE. bench/run.py is the usual way
// in.
#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <optional>
#include <span>
#include <stdexcept>
#include <string>

#include "bench/experiments/experiments.h"
#include "blockbloom/kernel.h"

namespace blockbloom::bench {
namespace {

Effort parse_effort(std::span<char*> arguments) {
  Effort effort;
  const std::string rounds_flag = "--rounds=";
  const std::string keys_flag = "--keys=";
  for (const std::string argument : arguments) {
    if (argument == "--full") {
      effort.full = true;
      effort.largest_real_fill = std::size_t{1} << 30;
      effort.false_hits = 2'500;
      effort.max_non_members = std::uint64_t{1} << 30;
    } else if (argument.starts_with(rounds_flag)) {
      effort.rounds = std::stoi(argument.substr(rounds_flag.size()));
    } else if (argument.starts_with(keys_flag)) {
      effort.key_file = argument.substr(keys_flag.size());
    } else {
      throw std::invalid_argument("unknown argument " + argument);
    }
  }
  return effort;
}

void schedule(const Effort& effort) {
  // Other tenants can take the shared cache for seconds on end, so the headline has three chances.
  for (const auto group :
       {schedule_cached_headline, schedule_dram_headline, schedule_calls, schedule_cached_headline,
        schedule_other_filters, schedule_whole_filter, schedule_sweeps, schedule_cached_headline}) {
    group(effort);
  }
}

}  // namespace
}  // namespace blockbloom::bench

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const auto effort = blockbloom::bench::parse_effort({argv + 1, argv + argc});
  benchmark::AddCustomContext("kernel", std::string(blockbloom::kernel_name()));
  benchmark::AddCustomContext("effort", effort.full ? "full" : "default");
  benchmark::AddCustomContext("cpu", BENCH_CPU);
  benchmark::AddCustomContext("software", BENCH_SOFTWARE);
  std::optional<blockbloom::bench::KeyFile> keys;
  if (effort.key_file.empty()) {
    blockbloom::bench::schedule(effort);
  } else {
    benchmark::AddCustomContext("keys", keys.emplace(effort.key_file).description());
    blockbloom::bench::schedule_own_keys(*keys, effort);
  }
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "blockbloom_bench: " << error.what() << '\n';
  return 1;
}
