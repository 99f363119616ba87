#include "bench/contest.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace blockbloom::bench {
namespace {

constexpr std::size_t fill_step_keys = std::size_t{1} << 14;

struct Filled {
  std::unique_ptr<Subject> subject;
  std::uint64_t members;  // how many keys it is known to hold
  std::map<std::string, double> facts;
};

void insert_members(Subject& subject, KeyType type, std::uint64_t first, std::uint64_t end) {
  KeySource source(type);
  for (; first < end; first += fill_step_keys) {
    subject.insert(source.members(first, std::min(fill_step_keys, end - first)), {});
  }
}

// Gives `subject` the fill of `shape.load` keys in a fraction of the time, and returns how many of
// them it really holds. Their blocks are still far too many for any cache.
std::uint64_t fill_by_tiling(Subject& subject, const Design& design, const Shape& shape) {
  constexpr std::size_t tile_bytes = std::size_t{4} << 20;
  const std::uint64_t members = std::min(shape.load / 64, std::uint64_t{1} << 22);
  const std::uint64_t tile_load = (shape.load - members) * tile_bytes / shape.bytes;
  const auto tile = design.make({tile_bytes, tile_load, shape.key_type});
  insert_members(*tile, shape.key_type, members, members + tile_load);
  tile_with(tile->writable_bytes(), subject.writable_bytes());
  insert_members(subject, shape.key_type, 0, members);
  return members;
}

std::map<std::string, double> measure_rate(Subject& subject, KeyType type, const Effort& effort) {
  KeySource source(type);
  std::uint64_t strangers = 0;
  std::uint64_t hits = 0;
  // The floor is cheap at high rates, and brings their error down to 1%.
  while (strangers < effort.max_strangers && (hits < effort.false_hits || strangers < 1'000'000)) {
    hits += subject.probe(source.mixture(fill_step_keys, 0, 0), {});
    strangers += fill_step_keys;
  }
  return {{"false_hits", static_cast<double>(hits)},
          {"measured_rate", static_cast<double>(hits) / static_cast<double>(strangers)}};
}

std::shared_ptr<Filled> fill(const Design& design, const Shape& shape, const Effort& effort) {
  auto subject = design.make(shape);
  std::uint64_t members = shape.load;
  if (shape.bytes > effort.largest_real_fill && !subject->writable_bytes().empty()) {
    members = fill_by_tiling(*subject, design, shape);
  } else {
    insert_members(*subject, shape.key_type, 0, members);
  }
  subject->seal();
  auto facts = measure_rate(*subject, shape.key_type, effort);
  facts.merge(subject->facts());
  facts["modelled_rate"] = subject->modelled_rate(shape.load);
  facts["bytes"] = static_cast<double>(subject->size_bytes());
  facts["load"] = static_cast<double>(shape.load);
  return std::make_shared<Filled>(Filled{std::move(subject), members, facts});
}

// Newton's method on the measured rate. The library's model gives only the slope.
double bytes_per_key_at(const Design& design, double rate, const Effort& effort) {
  static std::map<std::pair<std::string, double>, double> known;
  constexpr std::uint64_t load = 500'000;
  constexpr std::uint64_t nearby_load = load + load / 20;
  const auto [entry, is_new] = known.try_emplace({design.name, rate}, -std::log2(rate) / 5);
  double& bytes_per_key = entry->second;
  for (int step = 0; is_new && step < 3; ++step) {
    const auto filled =
        fill(design, {static_cast<std::size_t>(bytes_per_key * load), load}, effort);
    const double slope =
        std::log(filled->subject->modelled_rate(nearby_load) / filled->facts["modelled_rate"]) /
        std::log(double{nearby_load} / load);
    bytes_per_key *= std::pow(filled->facts["measured_rate"] / rate, 1 / slope);
  }
  return bytes_per_key;
}

// 16 keys for each line of a filter that a cache could hold.
std::size_t warm_up_keys(const Subject& subject) {
  return subject.size_bytes() <= std::size_t{64} << 20 ? subject.size_bytes() / 4 : 1;
}

Trial probe_trial(const Filled& filled, KeySource& source, const Workload& workload,
                  const Call& call) {
  return {.prepare =
              [&filled, &source, workload] {
                source.mixture(workload.step_keys, workload.hit_rate, filled.members);
              },
          .step =
              [&filled, &source, call] {
                if (filled.subject->probe(source.chunk(), call) < source.chunk().members) {
                  throw std::logic_error("a false negative from the call " + call.name);
                }
                return source.chunk().keys.size();
              },
          .warm_up_items = warm_up_keys(*filled.subject),
          .facts = filled.facts,
          .kernel = call.kernel};
}

// A filter that is cleared whenever it is full, so that inserts meet the fill of a real build.
struct Building {
  std::unique_ptr<Subject> subject;
  std::uint64_t room = 0;
};

Trial insert_trial(Building& building, KeySource& source, const Workload& workload,
                   const Call& call) {
  return {.prepare =
              [&building, &source, workload] {
                const std::size_t count = std::min(workload.step_keys, workload.shape.load);
                source.mixture(count, 0, 0);
                if (building.room < count) {
                  building.subject->clear();
                  building.room = workload.shape.load;
                }
                building.room -= count;
              },
          .step =
              [&building, &source, call] {
                building.subject->insert(source.chunk(), call);
                return source.chunk().keys.size();
              },
          .warm_up_items = warm_up_keys(*building.subject),
          .facts = {{"bytes", static_cast<double>(building.subject->size_bytes())},
                    {"load", static_cast<double>(workload.shape.load)}},
          .kernel = call.kernel};
}

}  // namespace

Contest::Contest(const std::string& name, const Workload& workload, const Effort& effort)
    : probes_(name + "/probe"),
      inserts_(name + "/insert"),
      workload_(workload),
      effort_(effort),
      source_(Race::lazy(
          [type = workload.shape.key_type] { return std::make_shared<KeySource>(type); })) {}

Contest& Contest::add(const std::vector<Design>& designs) {
  for (const Design& design : designs) enter(design, [shape = workload_.shape] { return shape; });
  return *this;
}

Contest& Contest::add_at_rate(const std::vector<Design>& designs, double rate) {
  for (const Design& design : designs) {
    enter(design, [design, rate, shape = workload_.shape, effort = effort_] {
      const double bytes = bytes_per_key_at(design, rate, effort) * static_cast<double>(shape.load);
      return Shape{static_cast<std::size_t>(bytes), shape.load, shape.key_type};
    });
  }
  return *this;
}

void Contest::enter(const Design& design, const std::function<Shape()>& shape) {
  const auto filled = Race::lazy([=, effort = effort_] { return fill(design, shape(), effort); });
  const auto building =
      Race::lazy([=] { return std::make_shared<Building>(Building{design.make(shape())}); });
  for (const Call& call : design.calls) {
    const std::string name = design.name + "/" + call.name;
    probes_.add(name, [=, source = source_, workload = workload_] {
      return probe_trial(filled(), source(), workload, call);
    });
    inserts_.add(name, [=, source = source_, workload = workload_] {
      return insert_trial(building(), source(), workload, call);
    });
  }
}

}  // namespace blockbloom::bench
