// Which Highway targets are compiled. Include it before any Highway header.
#pragma once

// SSE2 to SSE4 cannot shift lanes by different counts, so the baseline is one lane wide. SVE is no
// wider than NEON on most CPUs that have it.
#define HWY_DISABLED_TARGETS (~(HWY_AVX3_DL | HWY_AVX3 | HWY_AVX2 | HWY_BASELINE_NEON | HWY_SCALAR))
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_WANT_AVX3_DL
#define HWY_BROKEN_EMU128 1
// Highway's assertions are all that would need its library at link time.
#define HWY_IS_DEBUG_BUILD 0

#include <hwy/detect_targets.h>
