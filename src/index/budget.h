// Shares out a builder's memory: 12/16 holds blocks of entries, 1/16 is for lanes that start after
// that is spent, and 3/16 is for sorting.
#pragma once

#include <atomic>
#include <cstddef>
#include <filesystem>

#include "blockbloom/builder.h"
#include "blockbloom/detail/buffer.h"

namespace blockbloom::detail {

// For hashes or for sorting. Its OutOfMemory says so, where a Buffer's speaks of a filter.
Buffer builder_buffer(std::size_t bytes);

class Budget {
 public:
  // Throws InvalidArgument if an option is out of range.
  explicit Budget(const BuilderOptions& options);

  [[nodiscard]] const BuilderOptions& options() const noexcept { return options_; }
  [[nodiscard]] std::filesystem::path spill_directory() const;
  [[nodiscard]] std::size_t block_size() const noexcept { return block_size_; }
  // How many threads can add to a store at once. Each needs a block for every partition.
  [[nodiscard]] std::size_t lanes() const noexcept;

  // Counts memory for blocks, and tells whether it was within the budget.
  bool charge(std::size_t bytes) noexcept;

  [[nodiscard]] std::size_t sorting_bytes() const noexcept {
    return options_.memory_bytes / 16 * 3;
  }
  // As many of the options' threads as can each have this much memory to sort in; at least one.
  [[nodiscard]] Threads sorters(std::size_t bytes_each) const noexcept;

 private:
  BuilderOptions options_;
  std::size_t block_size_;
  std::atomic<std::size_t> charged_ = 0;
};

}  // namespace blockbloom::detail
