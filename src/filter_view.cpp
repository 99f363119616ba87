#include "blockbloom/filter_view.h"

#include <algorithm>
#include <cstring>
#include <utility>

#include "blockbloom/error.h"
#include "src/batch.h"
#include "src/checks.h"
#include "src/message.h"

namespace blockbloom {

FilterView::FilterView(std::span<const std::byte> blocks, const Plan& plan, KeyScheme scheme)
    : blocks_(blocks.data()),
      plan_(plan),
      hasher_(scheme.seed),
      scheme_(checked(std::move(scheme))) {
  plan.validate();
  if (blocks.size() != plan.size_bytes()) {
    throw InvalidArgument(
        message("the plan is for ", plan.size_bytes(), " bytes, but there are ", blocks.size()));
  }
}

bool FilterView::may_contain_hash(Hash hash) const noexcept {
  return simd::running_kernels().layout(plan_.k).probe_one(blocks_, plan_.blocks, hash.value);
}

std::size_t FilterView::probe(const Keys& keys, std::uint8_t* bitmap) const {
  return run_kernel(simd::running_kernels().layout(plan_.k).probe,
                    {const_cast<std::byte*>(blocks_), plan_.blocks}, keys, hasher_, bitmap);
}

Statistics FilterView::statistics() const {
  const simd::Census census = simd::running_kernels().layout(plan_.k).census(blocks_, plan_.blocks);
  const std::uint64_t bits = 8 * size_bytes();
  const double keys = estimate_keys(census.bits_set, bits, plan_.k);
  // The second term is for strangers that share the 32 bits which place a key's bits.
  const double rate = (census.pass_chances + keys * 0x1p-32) / static_cast<double>(plan_.blocks);
  return {static_cast<double>(census.bits_set) / static_cast<double>(bits), keys,
          std::min(1.0, rate)};
}

bool operator==(const FilterView& a, const FilterView& b) noexcept {
  return a.plan_.blocks == b.plan_.blocks && a.plan_.k == b.plan_.k && a.scheme_ == b.scheme_ &&
         std::memcmp(a.blocks_, b.blocks_, a.size_bytes()) == 0;
}

}  // namespace blockbloom
