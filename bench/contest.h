// Probe and insert as trials, with the false-positive rate measured beside the time.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <vector>

#include "bench/race.h"
#include "bench/subject.h"

namespace blockbloom::bench {

// What differs between the default run and the long one.
struct Effort {
  bool full = false;
  int rounds = 5;
  std::string key_file{};  // to race on those keys alone
  // A larger filter gets copies of a smaller one's bits, and then some keys of its own.
  std::size_t largest_real_fill = std::size_t{32} << 20;
  // A rate is measured until it rests on so many false hits, or the probes run out.
  std::uint64_t false_hits = 400;
  std::uint64_t max_non_members = std::uint64_t{1} << 25;
};

struct Workload {
  Shape shape;
  double hit_rate = 0.1;
  std::size_t step_keys = std::size_t{1} << 18;
};

// A probe race, and after it an insert race, among the same filters.
class Contest {
 public:
  Contest(const std::string& name, const Workload& workload, const Effort& effort);

  // Enters filters of the workload's size.
  Contest& add(const std::vector<Design>& designs);

  // Enters filters for the workload's keys, each of the size at which it measures `rate`.
  Contest& add_at_rate(const std::vector<Design>& designs, double rate);

  void schedule_probes() const { probes_.schedule(effort_.rounds); }
  void schedule_inserts() const { inserts_.schedule(effort_.rounds); }
  void schedule() const {
    schedule_probes();
    schedule_inserts();
  }

 private:
  void enter(const Design& design, const std::function<Shape()>& shape);

  Race probes_;
  Race inserts_;
  Workload workload_;
  Effort effort_;
  Lazy<KeySource> source_;
};

}  // namespace blockbloom::bench
