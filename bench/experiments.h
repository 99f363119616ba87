// What is raced against what. A case's name is EXPERIMENT/POINT/OPERATION/FILTER/CALL.
#pragma once

#include "bench/contest.h"

namespace blockbloom::bench {

void schedule_key_experiments(const Effort& effort);

}  // namespace blockbloom::bench
