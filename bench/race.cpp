#include "bench/race.h"

#include <benchmark/benchmark.h>

#include <chrono>

#include "blockbloom/kernel.h"

namespace blockbloom::bench {
namespace {

struct Running {
  std::string point;
  const Trial* trial = nullptr;
  std::vector<std::shared_ptr<void>> values = {};
};

Running& running() {
  static Running instance;
  return instance;
}

void warm_up(const Trial& trial) {
  const auto deadline = std::chrono::steady_clock::now() + std::chrono::milliseconds(8);
  std::size_t items = 0;
  while (items < trial.warm_up_items && std::chrono::steady_clock::now() < deadline) {
    trial.prepare();
    items += trial.step();
    trial.undo();
  }
}

void run(benchmark::State& state, const std::string& point, const Lazy<Trial>& lazy_trial) {
  if (running().point != point) running() = {.point = point};
  static const std::string_view default_kernel = kernel_name();
  force_kernel(default_kernel);
  const Trial& trial = lazy_trial();
  if (!trial.kernel.empty()) force_kernel(trial.kernel);
  if (std::exchange(running().trial, &trial) != &trial) warm_up(trial);

  double seconds = 0;
  std::size_t items = 0;
  while (state.KeepRunning()) {
    trial.prepare();
    const auto start = std::chrono::steady_clock::now();
    items += trial.step();
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start;
    state.SetIterationTime(elapsed.count());
    seconds += elapsed.count();
    trial.undo();
  }
  state.counters.insert(trial.facts.begin(), trial.facts.end());
  state.counters["ns_per_item"] = seconds * 1e9 / static_cast<double>(items);
}

}  // namespace

void Race::keep(std::shared_ptr<void> value) { running().values.push_back(std::move(value)); }

void Race::add(const std::string& name, std::function<Trial()> make) {
  cases_.emplace_back(point_ + "/" + operation_ + "/" + name,
                      lazy([make = std::move(make)] { return std::make_shared<Trial>(make()); }));
}

void Race::schedule(int rounds) const {
  for (int round = 0; round < rounds; ++round) {
    for (const auto& [name, trial] : cases_) {
      benchmark::RegisterBenchmark(name.c_str(), run, point_, trial)->UseManualTime();
    }
  }
}

}  // namespace blockbloom::bench
