// Of a builder's memory, 12/16 holds blocks, 1/16 is for lanes that start after that is spent, and
// 3/16 is for sorting.

#include "src/index/spill_store.h"

#include <bit>

#include "blockbloom/error.h"
#include "src/message.h"
#include "src/parallel.h"

namespace blockbloom::detail {
namespace {

constexpr std::size_t max_block_size = std::size_t{16} << 10;

}  // namespace

SpillSpace::SpillSpace(const BuilderOptions& options)
    : options_(options),
      block_size_(
          std::min(max_block_size, std::bit_floor(options.memory_bytes / 64 / partitions))) {
  require_threads(options.threads);
  if (options.memory_bytes < min_builder_memory) {
    throw InvalidArgument(message("a builder needs at least ", min_builder_memory,
                                  " bytes of memory, not ", options.memory_bytes));
  }
}

std::filesystem::path SpillSpace::directory() const {
  if (!options_.spill_directory.empty()) return options_.spill_directory;
  std::error_code error;
  std::filesystem::path directory = std::filesystem::temp_directory_path(error);
  if (error) throw_io_error("the directory for temporary files (TMPDIR)", "use", error.value());
  return directory;
}

std::size_t SpillSpace::lanes() const noexcept {
  return std::min<std::size_t>(64, options_.memory_bytes / 16 / slab_size());
}

std::size_t SpillSpace::sorting_bytes() const noexcept { return options_.memory_bytes / 16 * 3; }

Threads SpillSpace::sorters(std::size_t bytes_each) const noexcept {
  const std::size_t fit = sorting_bytes() / (bytes_each + 1);
  return {static_cast<unsigned>(std::clamp<std::size_t>(fit, 1, options_.threads.count))};
}

bool SpillSpace::charge_slab() noexcept {
  const std::size_t budget = options_.memory_bytes / 16 * 12;
  return charged_ < budget && (charged_ += slab_size()) <= budget;
}

std::uint64_t SpillSpace::spill(std::span<const std::byte> block) {
  // The file system would make writers to one file take turns anyway.
  const std::lock_guard lock(file_mutex_);
  if (!file_.fd) file_ = OpenFile::scratch_in(directory());
  file_.write(file_size_, block);
  return std::exchange(file_size_, file_size_ + block.size());
}

std::size_t number_of_this_thread() noexcept {
  static std::atomic<std::size_t> threads_seen = 0;
  thread_local const std::size_t number = threads_seen++;
  return number;
}

}  // namespace blockbloom::detail
