#include "blockbloom/plan.h"

#include <algorithm>
#include <bit>

#include "blockbloom/error.h"
#include "src/message.h"
#include "src/model.h"

namespace blockbloom {
namespace {

BlockModel model_of(const Plan& plan) {
  plan.validate();
  return {plan.blocks, plan.k, 512 / plan.k};
}

// What a block count is rounded to a multiple of. Eight significant bits cost under 0.8%.
std::uint64_t granule(std::uint64_t blocks, Rounding rounding) {
  const std::uint64_t top_bit = std::bit_floor(blocks);
  return rounding == Rounding::tight ? std::max<std::uint64_t>(1, top_bit >> 7) : top_bit;
}

// Past max_blocks if no filter will do.
Plan smallest(std::uint64_t keys, double rate, unsigned k, Rounding rounding) {
  const std::uint64_t least = first_passing(1, max_blocks + 1, [&](std::uint64_t blocks) {
    return Plan{blocks, k}.promise_at(keys) <= rate;
  });
  const std::uint64_t step = granule(least, rounding);
  std::uint64_t blocks = (least + step - 1) / step * step;
  if (rounding == Rounding::tight && least <= max_blocks) blocks = std::min(blocks, max_blocks);
  return {blocks, k, keys, rate};
}

}  // namespace

double Plan::rate_at(std::uint64_t load) const { return model_of(*this).rate(load); }

double Plan::promise_at(std::uint64_t load) const { return model_of(*this).promise(load); }

std::uint64_t Plan::capacity_at(double promised_rate) const {
  const BlockModel model = model_of(*this);
  if (!(promised_rate >= 0 && promised_rate < 1)) {
    throw InvalidArgument(
        message("a promised rate must be from 0 to below 1, not ", promised_rate));
  }
  const auto too_many = [&](std::uint64_t load) { return model.promise(load) > promised_rate; };
  return first_passing(1, blocks * 1024, too_many) - 1;
}

void Plan::validate() const {
  if (blocks < 1 || blocks > max_blocks) {
    throw InvalidArgument(
        message("a filter has 1 to ", max_blocks, " blocks (256 GiB), not ", blocks));
  }
  if (k != 8 && k != 16) throw InvalidArgument(message("k must be 8 or 16, not ", k));
  if (!(rate >= 0 && rate <= 1)) {
    throw InvalidArgument(message("a plan's rate must be from 0 to 1, not ", rate));
  }
}

Plan plan(std::uint64_t keys, double rate, Rounding rounding) {
  require_plannable(rate);
  const Plan k8 = smallest(keys, rate, 8, rounding);
  const Plan k16 = smallest(keys, rate, 16, rounding);
  const Plan& best = k16.blocks < k8.blocks ? k16 : k8;
  if (best.blocks > max_blocks) {
    throw InvalidArgument(message(keys, " keys at a rate of ", rate,
                                  " need more than the largest filter, 256 GiB: allow a higher "
                                  "rate, or split the keys among filters"));
  }
  return best;
}

Plan plan_for_memory(std::uint64_t keys, std::uint64_t bytes, Rounding rounding) {
  if (bytes < block_bytes || bytes > (max_blocks + 1) * block_bytes) {
    throw InvalidArgument(
        message("a filter takes from 64 bytes to 256 GiB, not ", bytes, " bytes"));
  }
  const std::uint64_t most = std::min(bytes / block_bytes, max_blocks);
  const std::uint64_t blocks = most - most % granule(most, rounding);
  const double k8_rate = Plan{blocks, 8}.promise_at(keys);
  const double k16_rate = Plan{blocks, 16}.promise_at(keys);
  return {blocks, k16_rate < k8_rate ? 16U : 8U, keys, std::min(k8_rate, k16_rate)};
}

}  // namespace blockbloom
