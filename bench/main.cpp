// Takes Google Benchmark's flags, --full and --rounds=N. bench/run.py is the usual way in.
#include <benchmark/benchmark.h>

#include <exception>
#include <iostream>
#include <limits>
#include <span>
#include <stdexcept>
#include <string>

#include "bench/experiments/experiments.h"
#include "blockbloom/kernel.h"

namespace {

blockbloom::bench::Effort parse_effort(std::span<char*> arguments) {
  blockbloom::bench::Effort effort;
  const std::string rounds_flag = "--rounds=";
  for (const std::string argument : arguments) {
    if (argument == "--full") {
      effort.full = true;
      effort.largest_real_fill = std::size_t{1} << 30;
      effort.false_hits = 2'500;
      effort.max_strangers = std::uint64_t{1} << 30;
    } else if (argument.starts_with(rounds_flag)) {
      effort.rounds = std::stoi(argument.substr(rounds_flag.size()));
    } else {
      throw std::invalid_argument("unknown argument " + argument);
    }
  }
  return effort;
}

}  // namespace

int main(int argc, char** argv) try {
  benchmark::Initialize(&argc, argv);
  const auto effort = parse_effort({argv + 1, argv + argc});
  benchmark::AddCustomContext("kernel", std::string(blockbloom::kernel_name()));
  benchmark::AddCustomContext("effort", effort.full ? "full" : "default");
  benchmark::AddCustomContext("cpu", BENCH_CPU);
  benchmark::AddCustomContext("software", BENCH_SOFTWARE);
  blockbloom::bench::schedule_filter(effort);
  blockbloom::bench::schedule_other_filters(effort);
  blockbloom::bench::schedule_whole_filter(effort);
  blockbloom::bench::schedule_sweeps(effort);
  return benchmark::RunSpecifiedBenchmarks() > 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << "blockbloom_bench: " << error.what() << '\n';
  return 1;
}
