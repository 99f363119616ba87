// The calls that pass over a whole filter, each beside the plainest way to move as many bytes.
#include <benchmark/benchmark.h>

#include <cstring>
#include <fstream>
#include <stdexcept>

#include "bench/experiments/experiments.h"
#include "bench/experiments/settings.h"
#include "bench/subjects/huge_pages.h"
#include "bench/temporary_file.h"
#include "blockbloom/file.h"

namespace blockbloom::bench {
namespace {

constexpr std::size_t whole_bytes = 256 * mib;

// 4 MiB of a real filter at capacity, repeated.
Filter full_filter() {
  const Shape shape = at_capacity(l3.bytes).shape;
  Filter tile(Plan{.blocks = shape.bytes / block_bytes});
  KeySource source({});
  tile.insert(source.members(0, shape.load).keys);
  Filter filter(Plan{.blocks = whole_bytes / block_bytes});
  tile_with(tile.bytes(), filter.writable_bytes());
  return filter;
}

struct Operands {
  Operands() {
    serialize(source, serialized);
    save(source, file.path());
  }

  HugePages pages;
  Filter source = full_filter();
  Filter target = source;
  std::pmr::vector<std::byte> zeros{whole_bytes, &pages};
  std::pmr::vector<std::byte> serialized{serialized_size(source), &pages};
  TemporaryFile file;
};

// Includes the page faults, as load() must.
void read_into_new_memory(Operands& o) {
  void* const memory = o.pages.allocate(whole_bytes);
  std::ifstream file(o.file.path(), std::ios::binary);
  file.read(static_cast<char*>(memory), whole_bytes);
  o.pages.deallocate(memory, whole_bytes);
  if (!file) throw std::runtime_error("cannot read " + o.file.path().string());
}

}  // namespace

void schedule_whole_filter(const Effort& effort) {
  using benchmark::DoNotOptimize;
  const auto operands = Race::lazy([] { return std::make_shared<Operands>(); });
  Race race("whole/DRAM", "pass");
  const auto add = [&](const std::string& name, void (*pass)(Operands&)) {
    race.add(name, [=] {
      const auto step = [&o = operands(), pass] {
        pass(o);
        return whole_bytes;
      };
      return Trial{.step = step, .warm_up_items = 0};
    });
  };
  add("memory/memchr",
      [](Operands& o) { DoNotOptimize(std::memchr(o.zeros.data(), 1, whole_bytes)); });
  add("8x64/statistics", [](Operands& o) { DoNotOptimize(o.source.statistics()); });
  add("8x64/checksum", [](Operands& o) { DoNotOptimize(FilterFile::view(o.serialized)); });
  add("memory/memcpy", [](Operands& o) {
    std::memcpy(o.target.writable_bytes().data(), o.source.bytes().data(), whole_bytes);
  });
  add("8x64/union", [](Operands& o) { o.target.merge(o.source); });
  add("8x64/fold", [](Operands& o) { DoNotOptimize(o.source.folded(2)); });
  add("memory/read", read_into_new_memory);
  add("8x64/load", [](Operands& o) { DoNotOptimize(load<Filter>(o.file.path())); });
  race.schedule(effort.rounds);
}

}  // namespace blockbloom::bench
