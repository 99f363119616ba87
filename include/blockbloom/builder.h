// Building from more keys than were counted, or than fit in memory. A builder keeps their hashes,
// repeats and all, and sizes the filter once it has seen them.
//
//   blockbloom::IndexBuilder builder(blockbloom::IndexKeys::numbers);
//   builder.add(keys);
//   builder.save("known.bloom", [](std::uint64_t keys) { return blockbloom::plan(keys, 0.01); });
//
// The result depends only on the set of keys: not on their order, the threads or the memory. Any
// call can throw IoError or OutOfMemory, after which the builder can only be destroyed.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <functional>
#include <memory>

#include "blockbloom/file.h"

namespace blockbloom {

inline constexpr std::size_t min_builder_memory = std::size_t{16} << 20;

struct BuilderOptions {
  // Where hashes go that do not fit in memory, in files that have no name and no other reader.
  // Empty means the system's directory for temporary files.
  std::filesystem::path spill_directory{};
  // For hashes and sorting, beside the filter itself. At least min_builder_memory.
  std::size_t memory_bytes = std::size_t{832} << 20;
  // For the work that follows the last add().
  Threads threads{};
};

// Chooses the filter for a number of distinct keys. To leave room, plan for more. What it throws
// passes through, and nothing is saved.
using Planner = std::function<Plan(std::uint64_t distinct_keys)>;

// Builds a plain filter, about twice as fast as IndexBuilder, since it does not sort.
class FilterBuilder {
 public:
  explicit FilterBuilder(KeyScheme scheme = {}, const BuilderOptions& options = {});
  FilterBuilder(FilterBuilder&&) noexcept;
  FilterBuilder& operator=(FilterBuilder&&) noexcept;
  ~FilterBuilder();

  // Safe from several threads at once. Batches of 1,024 keys or more spread the cost of its lock.
  void add(const Keys& keys);

  // The planner gets the exact count up to 400,000 keys. Past that it gets an estimate, raised by
  // under 1% to be safe, and is asked again with more if the filter then misses its promised rate.
  [[nodiscard]] Filter build(const Planner& planner);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct IndexSummary {
  Plan plan;
  std::uint64_t keys = 0;     // distinct keys in the file
  std::uint64_t removed = 0;  // distinct keys given to remove() that were there...
  std::uint64_t absent = 0;   // ...and that were not
};

// Builds an exact file: a filter and a KeyIndex. To change or merge such files, add their indexes
// to a new builder.
class IndexBuilder {
 public:
  explicit IndexBuilder(IndexKeys keys, KeyScheme scheme = {}, const BuilderOptions& options = {});
  IndexBuilder(IndexBuilder&&) noexcept;
  IndexBuilder& operator=(IndexBuilder&&) noexcept;
  ~IndexBuilder();

  // Both are safe from several threads at once. A removed key is left out whenever it was added.
  void add(const Keys& keys);
  void remove(const Keys& keys);

  // Adds every key of an index, which is read and verified later, in place. Throws
  // IncompatibleFilters unless its scheme and its kind of keys are this builder's.
  void add(const KeyIndex& index);

  // Saves as blockbloom::save() does; an added index may be from the same path. The planner gets
  // the exact count, and the filter is never held in memory whole.
  IndexSummary save(const std::filesystem::path& path, const Planner& planner,
                    const Metadata& metadata = {});

  // The same file, unnamed and mapped, for an exact set that is needed only now. It lies in memory
  // if it is small, and else in the spill directory.
  [[nodiscard]] FilterFile build(const Planner& planner);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace blockbloom
