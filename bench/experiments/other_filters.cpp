// The filters beside Filter, and the other ways to reach it.
#include "bench/experiments/experiments.h"
#include "bench/experiments/settings.h"
#include "bench/subjects/designs.h"
#include "blockbloom/counting_filter.h"

namespace blockbloom::bench {
namespace {

void parquet_filter(const Effort& effort) {
  for (const Level& level : {l1, l2}) {
    for (const auto format : {Keys::Format::hash, Keys::Format::int64}) {
      Shape shape = at_capacity(level.bytes).shape;
      shape.key_type = {format};
      // libparquet's probe can branch on the bits, so it is fastest at one end or the other.
      for (const int percent : {0, 100}) {
        const std::string keys = format == Keys::Format::hash ? "hashes:" : "values:";
        Contest contest(level.point_of("parquet", keys + std::to_string(percent) + "%-hits"),
                        {shape, percent / 100.0}, effort);
        contest.add({parquet_design()}).add(libparquet_designs()).schedule_probes();
        if (percent == 0) contest.schedule_inserts();
      }
    }
  }
}

void c_api(Effort effort) {
  effort.rounds *= 5;  // to resolve a difference of 3%
  const Call batch = {.name = "batch-1024", .batch = 1024};
  const Call select = {.name = "select-1024", .method = Method::select, .batch = 1024};
  const auto contest_of = [&](const std::vector<Call>& calls) {
    return Contest(l1.point_of("c-api"), {at_capacity(l1.bytes).shape}, effort)
        .add({blocked_design(Layout::k8x64).with(calls), c_api_design().with(calls)});
  };
  contest_of({batch, select}).schedule_probes();
  contest_of({batch}).schedule_inserts();
}

void mapped_filter(const Effort& effort) {
  for (const Level& level : {l2, l3, dram}) {
    Contest(level.point_of("mapped"), {at_capacity(level.bytes).shape}, effort)
        .add({blocked_design(Layout::k8x64), mapped_design()})
        .schedule_probes();
  }
}

void growing_filter(const Effort& effort) {
  for (const auto& [name, rate] : {std::pair{"1e-2", 1e-2}, {"1e-4", 1e-4}}) {
    for (const std::uint64_t growth : {1'000U, 10'000U}) {
      const Plan planned = plan(growth * growing_initial_keys, rate);
      const std::string point =
          std::string("growing/") + name + ":" + std::to_string(growth) + "-fold";
      Contest(point, {.shape = {planned.size_bytes(), planned.keys}, .step_keys = 64 * kib}, effort)
          .add({blocked_design(planned.layout()), growing_design(rate)})
          .schedule_probes();
    }
  }
}

// Each step inserts and removes new keys, with the clock on one or the other.
struct Churn {
  explicit Churn(const Plan& plan)
      : plain(plan), counting(plan), step_keys(std::min(plan.capacity_at(0.01) / 2, 256 * kib)) {
    plain.clear();  // to map the pages
    counting.clear();
    counting.insert(source.members(0, step_keys).keys);
  }

  void make_keys() { source.mixture(step_keys, 0, 0); }
  template <class F>
  std::size_t insert(F& filter) {
    filter.insert(source.chunk().keys);
    return step_keys;
  }
  std::size_t remove() { return counting.remove(source.chunk().keys); }
  [[nodiscard]] std::size_t warm_up_keys() const {
    return std::min(plain.size_bytes(), l3.bytes) / 4;
  }

  Filter plain;
  CountingFilter counting;
  std::size_t step_keys;
  KeySource source{KeyType{}};
};

void counting_filter(const Effort& effort) {
  // With its counters, the last takes 1.25 GiB.
  for (const Level& level : {l1, l2, l3, Level{"DRAM", 256 * mib}}) {
    const auto churn = Race::lazy(
        [=] { return std::make_shared<Churn>(Plan{.blocks = level.bytes / block_bytes}); });
    Race race(level.point_of("counting"), "write");
    race.add("8x64/insert", [churn] {
      Churn& c = churn();
      return Trial{[&c] { c.make_keys(); }, [&c] { return c.insert(c.plain); }, c.warm_up_keys()};
    });
    race.add("counting/insert", [churn] {
      Churn& c = churn();
      return Trial{[&c] { c.make_keys(); }, [&c] { return c.insert(c.counting); }, c.warm_up_keys(),
                   [&c] { c.remove(); }};
    });
    race.add("counting/remove", [churn] {
      Churn& c = churn();
      const auto prepare = [&c] {
        c.make_keys();
        c.insert(c.counting);
      };
      return Trial{prepare, [&c] { return c.remove(); }, c.warm_up_keys()};
    });
    race.schedule(effort.rounds);
  }
}

}  // namespace

void schedule_other_filters(const Effort& effort) {
  parquet_filter(effort);
  c_api(effort);
  counting_filter(effort);
  growing_filter(effort);
  mapped_filter(effort);
}

}  // namespace blockbloom::bench
