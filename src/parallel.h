// Shares a batch among threads.
#pragma once

#include <cstddef>
#include <functional>

#include "blockbloom/batch_prober.h"

namespace blockbloom {

// Sums visit(slice, its first row) over slices of the batch, on up to threads.count threads, the
// caller's among them. Slices start at multiples of 512 rows, so that their bitmaps share no cache
// line. `visit` must not throw. Throws InvalidArgument if the count is out of range.
std::size_t sum_in_parallel(const Keys& keys, Threads threads,
                            const std::function<std::size_t(const Keys&, std::size_t)>& visit);

}  // namespace blockbloom
