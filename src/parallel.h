// Shares work among threads.
#pragma once

#include <cstddef>
#include <functional>

#include "blockbloom/batch_prober.h"

namespace blockbloom {

// About the work that starting a thread costs.
inline constexpr std::size_t rows_worth_a_thread = std::size_t{1} << 16;

// Throws InvalidArgument if the count is out of range.
void require_threads(Threads threads);

// Starts tasks 0 up to `count` in order, on up to threads.count workers, of which the caller is
// number 0. Once a task throws, no more are started, and the first exception is thrown on.
void run_tasks(std::size_t count, Threads threads,
               const std::function<void(std::size_t task, unsigned worker)>& run);

// Sums visit(slice, its first row) over slices of the batch, on up to threads.count threads, the
// caller's among them. Slices start at multiples of 512 rows, so that their bitmaps share no cache
// line. `visit` must not throw. Throws InvalidArgument if the count is out of range.
std::size_t sum_in_parallel(const Keys& keys, Threads threads,
                            const std::function<std::size_t(const Keys&, std::size_t)>& visit);

}  // namespace blockbloom
