#include "bench/experiments.h"

#include <algorithm>
#include <array>
#include <thread>

#include "bench/subjects/designs.h"
#include "blockbloom/kernel.h"
#include "blockbloom/plan.h"

namespace blockbloom::bench {
namespace {

constexpr std::size_t kib = std::size_t{1} << 10;
constexpr std::size_t mib = std::size_t{1} << 20;
constexpr std::size_t gib = std::size_t{1} << 30;

struct Level {
  const char* name;
  std::size_t bytes;
};
constexpr Level l1 = {"L1", 16 * kib};
constexpr Level l2 = {"L2", 512 * kib};
constexpr Level l3 = {"L3", 4 * mib};
constexpr Level dram = {"DRAM", gib};

// A blockbloom filter that is as full as its promised rate allows.
struct Setting {
  Shape shape;
  double rate;  // expected, so a little under the promise
};

Setting at_capacity(std::size_t bytes, double promised_rate = 0.01, unsigned k = 8) {
  const Plan plan{.blocks = bytes / block_bytes, .k = k};
  const std::uint64_t load = plan.capacity_at(promised_rate);
  return {{bytes, load}, plan.rate_at(load)};
}

std::string name_of(const std::string& experiment, const Level& level,
                    const std::string& detail = "") {
  return experiment + "/" + level.name + (detail.empty() ? "" : ":" + detail);
}

std::vector<Design> with_k(std::vector<Design> boosts, const std::vector<int>& ks) {
  std::erase_if(boosts, [&](const Design& design) {
    return std::none_of(ks.begin(), ks.end(),
                        [&](int k) { return design.name.ends_with("x" + std::to_string(k)); });
  });
  return boosts;
}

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

void headline(const Effort& effort) {
  for (const Level& level : {l1, l2, l3, dram}) {
    const auto [shape, rate] = at_capacity(level.bytes);
    // Only K = 8 keeps a block within a cache line, and the others would take 16 GiB more.
    const auto ks = level.bytes < gib ? std::vector{4, 5, 6, 7, 8} : std::vector{8};
    Contest(name_of("headline", level), {shape}, effort)
        .add(blocked_design(8).with(every_kernel_and_single()))
        .add_at_rate(with_k(boost_native_designs(), ks), rate)
        .add_at_rate(with_k(boost_avx2_designs(), ks), rate)
        .add(limit_design())
        .add(reference_design())
        .schedule();
  }
}

void low_rate(const Effort& effort) {
  for (const Level& level : {l1, l2, l3}) {
    const auto [shape, rate] = at_capacity(level.bytes, 1e-5, 16);
    Contest(name_of("low-rate", level), {shape}, effort)
        .add(blocked_design(16).with(every_kernel_and_single()))
        .add_at_rate(with_k(boost_native_designs(), {8, 12, 16}), rate)
        .schedule();
  }
}

void batch_sizes(const Effort& effort) {
  std::vector<Call> calls = {single_call()};
  for (const std::size_t keys : {1U, 4U, 16U, 64U, 256U, 1024U, 16384U, 1048576U}) {
    calls.push_back(batch_of(keys));
  }
  for (const Level& level : {l1, l2, l3, dram}) {
    Contest(name_of("batch", level), {.shape = at_capacity(level.bytes).shape, .step_keys = mib},
            effort)
        .add(blocked_design(8).with(calls))
        .schedule();
  }
}

void hit_rates(const Effort& effort) {
  const Call select = {.name = "select", .method = Method::select};
  for (const Level& level : {l1, l3}) {
    const auto [shape, rate] = at_capacity(level.bytes);
    for (const int percent : {0, 10, 50, 90, 100}) {
      Contest(name_of("hits", level, std::to_string(percent)), {shape, percent / 100.0}, effort)
          .add(blocked_design(8).with({Call{}, select}))
          .add_at_rate(with_k(boost_native_designs(), {8}), rate)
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
      Contest(name_of("strings", level, detail), {.shape = shape, .step_keys = 64 * kib}, effort)
          .add(blocked_design(8))
          .add_at_rate(with_k(boost_native_designs(), {8}), rate)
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
    Contest(name_of("key-type", l2, name), {shape}, effort).add(blocked_design(8)).schedule();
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
    const Workload workload = {.shape = at_capacity(level.bytes).shape, .step_keys = 8 * mib};
    const std::string name = name_of("threads", level);
    Contest(name, workload, effort).add(blocked_design(8).with(library_calls)).schedule_probes();
    Contest(name, workload, effort).add(blocked_design(8).with(caller_calls)).schedule_inserts();
  }
}

}  // namespace

void schedule_key_experiments(const Effort& effort) {
  for (const auto experiment :
       {headline, low_rate, batch_sizes, hit_rates, strings, key_types, threads}) {
    experiment(effort);
  }
}

}  // namespace blockbloom::bench
