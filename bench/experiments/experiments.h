// What is raced against what. A case's name is EXPERIMENT/POINT/OPERATION/FILTER/CALL.
#pragma once

#include "bench/contest.h"

namespace blockbloom::bench {

void schedule_cached_headline(const Effort& effort);
void schedule_dram_headline(const Effort& effort);
void schedule_calls(const Effort& effort);
void schedule_other_filters(const Effort& effort);
void schedule_whole_filter(const Effort& effort);
void schedule_sweeps(const Effort& effort);
void schedule_own_keys(const KeyFile& keys, const Effort& effort);

}  // namespace blockbloom::bench
