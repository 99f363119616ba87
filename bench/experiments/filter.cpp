// Filter against Boost.Bloom, and its calls against each other.
#include <thread>

#include "bench/experiments/experiments.h"
#include "bench/experiments/settings.h"
#include "bench/subjects/designs.h"
#include "blockbloom/kernel.h"

namespace blockbloom::bench {
namespace {

Call single_call() { return {.name = "single", .method = Method::single}; }

Call batch_of(std::size_t keys) { return {.name = "batch-" + std::to_string(keys), .batch = keys}; }

std::vector<Call> every_kernel_and_single() {
  std::vector<Call> calls;
  for (const std::string_view kernel : supported_kernels()) {
    calls.push_back({.name = std::string(kernel), .kernel = kernel});
  }
  calls.push_back(single_call());
  return calls;
}

void headline(const Level& level, const Effort& effort) {
  const auto [shape, rate] = at_capacity(level.bytes);
  // From DRAM, where each takes a gigabyte, only the full-width blocks: none spans two lines.
  std::vector<std::string> layouts = {"32x8", "64x8"};
  if (level.bytes < dram.bytes) layouts.insert(layouts.end(), {"32x4", "32x6", "64x4"});
  Contest(level.point_of("headline"), {shape}, effort)
      .add({blocked_design(8).with(every_kernel_and_single())})
      .add_at_rate(only(boost_native_designs(), layouts), rate)
      .add_at_rate(only(boost_avx2_designs(), layouts), rate)
      .add({limit_design(), reference_design()})
      .schedule();
}

void low_rate(const Effort& effort) {
  for (const Level& level : {l1, l2, l3}) {
    const auto [shape, rate] = at_capacity(level.bytes, 1e-5, 16);
    Contest(level.point_of("low-rate"), {shape}, effort)
        .add({blocked_design(16).with(every_kernel_and_single())})
        .add_at_rate(only(boost_native_designs(), {"x8", "x12", "x16"}), rate)
        .schedule();
  }
}

void batch_sizes(const Effort& effort) {
  for (const Level& level : {l1, l2, l3, dram}) {
    const auto race = [&](std::size_t step_keys, const std::vector<Call>& calls) {
      Contest(level.point_of("batch"),
              {.shape = at_capacity(level.bytes).shape, .step_keys = step_keys}, effort)
          .add({blocked_design(8).with(calls)})
          .schedule();
    };
    race(64 * kib, {single_call(), batch_of(1), batch_of(4), batch_of(16), batch_of(64)});
    race(mib, {batch_of(256), batch_of(kib), batch_of(16 * kib), batch_of(mib)});
  }
}

void hit_rates(const Effort& effort) {
  const Call select = {.name = "select", .method = Method::select};
  for (const Level& level : {l1, l3}) {
    const auto [shape, rate] = at_capacity(level.bytes);
    for (const int percent : {0, 10, 50, 90, 100}) {
      Contest(level.point_of("hits", std::to_string(percent) + "%-hits"), {shape, percent / 100.0},
              effort)
          .add({blocked_design(8).with({Call{}, select})})
          .add_at_rate(only(boost_native_designs(), {"x8"}), rate)
          .schedule_probes();
    }
  }
}

void strings(const Effort& effort) {
  using Lengths = std::pair<std::size_t, std::size_t>;
  std::vector<Lengths> lengths = {{8, 8}, {24, 24}, {100, 100}, {8, 100}};
  if (effort.full) lengths.insert(lengths.end(), {{12, 12}, {16, 16}, {40, 40}, {64, 64}});
  for (const Level& level : {l2, dram}) {
    for (const auto& [shortest, longest] : lengths) {
      auto [shape, rate] = at_capacity(level.bytes);
      shape.key_type = {Keys::Format::string_view, shortest, longest};
      std::string detail = std::to_string(shortest);
      if (longest != shortest) detail += "-" + std::to_string(longest);
      detail += "-bytes";
      Contest(level.point_of("strings", detail), {.shape = shape, .step_keys = 64 * kib}, effort)
          .add({blocked_design(8)})
          .add_at_rate(only(boost_native_designs(), {level.bytes < dram.bytes ? "x8" : "32x8"}),
                       rate)
          .schedule();
    }
  }
}

void key_types(const Effort& effort) {
  const std::map<std::string, KeyType> types = {
      {"int64", {Keys::Format::int64}},
      {"uint32", {Keys::Format::uint32}},
      {"double", {Keys::Format::float64}},
      {"hash", {Keys::Format::hash}},
      {"string_view", {Keys::Format::string_view, 16, 16}},
      {"offsets", {Keys::Format::offsets32, 16, 16}}};
  for (const auto& [name, type] : types) {
    Shape shape = at_capacity(l2.bytes).shape;
    shape.key_type = type;
    Contest(l2.point_of("key-type", name), {shape}, effort).add({blocked_design(8)}).schedule();
  }
}

void threads(const Effort& effort) {
  std::vector<Call> library_calls = {Call{}};
  std::vector<Call> caller_calls;
  for (unsigned count = 2; count <= std::thread::hardware_concurrency(); count *= 2) {
    const std::string suffix = "-" + std::to_string(count);
    library_calls.push_back(
        {.name = "threads" + suffix, .method = Method::library_threads, .threads = count});
    for (const std::size_t batch : {kib, 64 * kib}) {
      caller_calls.push_back({"concurrent" + suffix + "x" + std::to_string(batch),
                              Method::caller_threads, batch, count});
    }
  }
  caller_calls.insert(caller_calls.begin(), library_calls.begin(), library_calls.end());
  for (const Level& level : {l3, dram}) {
    const Workload workload = {.shape = at_capacity(level.bytes).shape, .step_keys = 4 * mib};
    const std::string name = level.point_of("threads");
    Contest(name, workload, effort).add({blocked_design(8).with(library_calls)}).schedule_probes();
    Contest(name, workload, effort).add({blocked_design(8).with(caller_calls)}).schedule_inserts();
  }
}

}  // namespace

void schedule_cached_headline(const Effort& effort) {
  Effort share = effort;
  share.rounds = (effort.rounds + 1) / 2;  // it runs three times
  for (const Level& level : {l1, l2, l3}) headline(level, share);
}

void schedule_filter(const Effort& effort) {
  headline(dram, effort);
  for (const auto experiment : {low_rate, batch_sizes, hit_rates, strings, key_types, threads}) {
    experiment(effort);
  }
}

}  // namespace blockbloom::bench
