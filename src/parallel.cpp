#include "src/parallel.h"

#include <algorithm>
#include <atomic>
#include <thread>
#include <vector>

#include "blockbloom/error.h"
#include "src/message.h"

namespace blockbloom {

std::size_t sum_in_parallel(const Keys& keys, Threads threads,
                            const std::function<std::size_t(const Keys&, std::size_t)>& visit) {
  if (threads.count < 1 || threads.count > max_threads) {
    throw InvalidArgument(message("threads must be 1 to ", max_threads, ", not ", threads.count));
  }
  // About the work that starting a thread costs.
  constexpr std::size_t slice_rows = std::size_t{1} << 16;
  const std::size_t slices = (keys.size() + slice_rows - 1) / slice_rows;
  std::atomic<std::size_t> next_row = 0;
  std::atomic<std::size_t> sum = 0;
  const auto work = [&] {
    for (std::size_t first = 0; (first = next_row.fetch_add(slice_rows)) < keys.size();) {
      sum += visit(keys.slice(first, std::min(slice_rows, keys.size() - first)), first);
    }
  };
  {
    std::vector<std::jthread> helpers;
    while (helpers.size() + 1 < std::min<std::size_t>(threads.count, slices)) {
      helpers.emplace_back(work);
    }
    work();
  }
  return sum;
}

}  // namespace blockbloom
