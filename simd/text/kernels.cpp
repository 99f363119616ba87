// Compiles the text kernels once for each of the library's targets.

#include "simd/text/kernels.h"

#include "simd/targets.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "simd/text/kernels.cpp"
#include <hwy/foreach_target.h>

#include "simd/text/digits-inl.h"
#include "simd/text/layouts-inl.h"
#include "simd/text/rows-inl.h"

namespace blockbloom::simd::text::HWY_NAMESPACE {

inline constexpr Kernels target_kernels{split, last_csv_line_end, read_digits, pick_digits};

}  // namespace blockbloom::simd::text::HWY_NAMESPACE

#if HWY_ONCE
namespace blockbloom::simd::text {

const Kernels& kernels_named([[maybe_unused]] std::string_view name) {
#if HWY_ARCH_X86
  if (name == "avx512vbmi") return N_AVX3_DL::target_kernels;
  if (name == "avx512") return N_AVX3::target_kernels;
  if (name == "avx2") return N_AVX2::target_kernels;
#elif HWY_BASELINE_NEON
  if (name == "neon") return HWY_STATIC_DISPATCH(target_kernels);
#endif
  return N_SCALAR::target_kernels;
}

}  // namespace blockbloom::simd::text
#endif
