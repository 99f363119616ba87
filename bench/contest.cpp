#include "bench/contest.h"

#include <algorithm>
#include <cmath>
#include <map>
#include <stdexcept>

namespace blockbloom::bench {
namespace {

constexpr std::size_t fill_step_keys = std::size_t{1} << 14;

// A filter in a contest. It is probed first, and then cleared for the inserts.
struct Entrant {
  Shape shape;
  std::unique_ptr<Subject> subject;
  std::uint64_t room = 0;  // for inserts, before it is full and is cleared again
};

struct Filled {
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
  std::uint64_t non_members = 0;
  std::uint64_t hits = 0;
  // The floor is cheap at high rates, and brings their error down to 1%.
  const std::uint64_t most = type.file ? type.file->members() : effort.max_non_members;
  while (non_members < most && (hits < effort.false_hits || non_members < 1'000'000)) {
    const std::size_t count = std::min(fill_step_keys, most - non_members);
    hits += subject.probe(source.mixture(count, 0, 0), {});
    non_members += count;
  }
  return {{"false_hits", static_cast<double>(hits)},
          {"measured_rate", static_cast<double>(hits) / static_cast<double>(non_members)}};
}

Filled fill(Subject& subject, const Design& design, const Shape& shape, const Effort& effort) {
  std::uint64_t members = shape.load;
  if (subject.size_bytes() == 0) return {members, {}};  // it only hashes
  if (shape.bytes > effort.largest_real_fill && shape.key_type.file == nullptr &&
      !subject.writable_bytes().empty()) {
    members = fill_by_tiling(subject, design, shape);
  } else {
    insert_members(subject, shape.key_type, 0, members);
  }
  subject.seal();
  auto facts = measure_rate(subject, shape.key_type, effort);
  facts.merge(subject.facts());
  facts["modelled_rate"] = subject.modelled_rate(shape.load);
  return {members, facts};
}

// Newton's method on the measured rate. The library's model gives only the slope.
double bytes_per_key_at(const Design& design, double rate, const Effort& effort) {
  static std::map<std::pair<std::string, double>, double> known;
  constexpr std::uint64_t load = 500'000;
  constexpr std::uint64_t nearby_load = load + load / 20;
  const auto [entry, is_new] = known.try_emplace({design.family(), rate}, -std::log2(rate) / 5);
  double& bytes_per_key = entry->second;
  for (int step = 0; is_new && step < 3; ++step) {
    const Shape shape = {static_cast<std::size_t>(bytes_per_key * load), load};
    const auto subject = design.make(shape);
    const double measured = fill(*subject, design, shape, effort).facts.at("measured_rate");
    const double slope =
        std::log(subject->modelled_rate(nearby_load) / subject->modelled_rate(load)) /
        std::log(double{nearby_load} / load);
    bytes_per_key *= std::pow(measured / rate, 1 / slope);
  }
  return bytes_per_key;
}

// What a probe trial and an insert trial have in common.
Trial trial_of(const Entrant& entrant, const Call& call) {
  const std::size_t bytes = entrant.subject->size_bytes();
  Trial trial;
  // 16 keys for each line of a filter that a cache could hold.
  if (bytes <= std::size_t{64} << 20) trial.warm_up_items = bytes / 4;
  trial.facts = {{"bytes", static_cast<double>(bytes)},
                 {"load", static_cast<double>(entrant.shape.load)}};
  trial.kernel = call.kernel;
  return trial;
}

Trial probe_trial(Entrant& entrant, const Filled& filled, KeySource& source,
                  const Workload& workload, const Call& call) {
  Trial trial = trial_of(entrant, call);
  trial.facts.insert(filled.facts.begin(), filled.facts.end());
  trial.prepare = [&filled, &source, workload] {
    source.mixture(workload.step_keys, workload.hit_rate, filled.members);
  };
  trial.step = [&entrant, &source, call] {
    if (entrant.subject->probe(source.chunk(), call) < source.chunk().members) {
      throw std::logic_error("a false negative from the call " + call.name);
    }
    return source.chunk().keys.size();
  };
  return trial;
}

Trial insert_trial(Entrant& entrant, KeySource& source, std::size_t step_keys, const Call& call) {
  Trial trial = trial_of(entrant, call);
  trial.prepare = [&entrant, &source, count = std::min(step_keys, entrant.shape.load)] {
    source.mixture(count, 0, 0);
    if (entrant.room < count) {
      entrant.subject->clear();
      entrant.room = entrant.shape.load;
    }
    entrant.room -= count;
  };
  trial.step = [&entrant, &source, call] {
    entrant.subject->insert(source.chunk(), call);
    return source.chunk().keys.size();
  };
  return trial;
}

}  // namespace

Contest::Contest(const std::string& name, const Workload& workload, const Effort& effort)
    : probes_(name, "probe"),
      inserts_(name, "insert"),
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
  const auto entrant = Race::lazy([=] {
    return std::make_shared<Entrant>(Entrant{shape(), design.make(shape())});
  });
  const auto filled = Race::lazy([=, effort = effort_] {
    return std::make_shared<Filled>(fill(*entrant().subject, design, entrant().shape, effort));
  });
  for (const Call& call : design.calls) {
    const std::string name = design.name + "/" + call.name;
    probes_.add(name, [=, source = source_, workload = workload_] {
      return probe_trial(entrant(), filled(), source(), workload, call);
    });
    inserts_.add(name, [=, source = source_, workload = workload_] {
      return insert_trial(entrant(), source(), workload.step_keys, call);
    });
  }
}

}  // namespace blockbloom::bench
