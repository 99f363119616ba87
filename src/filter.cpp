#include "blockbloom/filter.h"

#include <algorithm>
#include <utility>

#include "blockbloom/error.h"
#include "src/batch.h"
#include "src/checks.h"
#include "src/message.h"
#include "src/model.h"

namespace blockbloom {
namespace {

detail::Buffer allocate(const Plan& plan, std::pmr::memory_resource* resource) {
  plan.validate();
  return detail::Buffer(plan.size_bytes(), resource);
}

detail::Buffer borrow(const Plan& plan, std::span<std::byte> memory, const KeyScheme& scheme) {
  // Everything is checked before the caller's memory is cleared.
  plan.validate();
  checked(scheme);
  if (memory.size() < plan.size_bytes()) {
    throw_too_short("filter's memory", memory.size(), plan.size_bytes());
  }
  return detail::Buffer::borrow(memory.first(plan.size_bytes()));
}

void require_compatible(const FilterView& ours, const FilterView& theirs) {
  require_equal(ours.scheme(), theirs.scheme());
  require_equal("k", ours.plan().k, theirs.plan().k);
  require_equal("size in bytes", ours.size_bytes(), theirs.size_bytes());
}

}  // namespace

Filter::Filter(detail::Buffer buffer, const Plan& plan, KeyScheme scheme)
    : FilterView(buffer.span(), plan, std::move(scheme)), buffer_(std::move(buffer)) {}

Filter::Filter(const Plan& plan, KeyScheme scheme, std::pmr::memory_resource* resource)
    : Filter(allocate(plan, resource), plan, std::move(scheme)) {}

Filter::Filter(const Plan& plan, std::span<std::byte> memory, const KeyScheme& scheme)
    : Filter(borrow(plan, memory, scheme), plan, scheme) {}

Filter::Filter(const FilterView& view, std::pmr::memory_resource* resource)
    : Filter(view.plan(), view.scheme(), resource) {
  std::ranges::copy(view.bytes(), buffer_.data());
}

void Filter::insert(const Keys& keys) noexcept {
  run_kernel(simd::running_kernels().layout(plan().k).insert, {buffer_.data(), plan().blocks}, keys,
             hasher(), nullptr);
}

std::size_t Filter::test_and_insert(const Keys& keys, std::span<std::uint8_t> bitmap) {
  require_bitmap(keys, bitmap);
  return run_kernel(simd::running_kernels().layout(plan().k).test_and_insert,
                    {buffer_.data(), plan().blocks}, keys, hasher(), bitmap.data());
}

void Filter::merge(const FilterView& other) {
  require_compatible(*this, other);
  simd::running_kernels().unite(buffer_.data(), other.bytes().data(), plan().blocks);
}

void Filter::intersect(const FilterView& other) {
  require_compatible(*this, other);
  simd::running_kernels().intersect(buffer_.data(), other.bytes().data(), plan().blocks);
}

Filter Filter::fold(std::uint64_t factor, double rate) const {
  Plan smaller{plan().blocks / factor, plan().k, plan().keys, rate};
  if (rate < 1) smaller.keys = smaller.capacity_at(rate);
  Filter result(smaller, scheme(), buffer_.resource());
  simd::running_kernels().fold(result.buffer_.data(), buffer_.data(), smaller.blocks, factor);
  return result;
}

Filter Filter::folded(std::uint64_t factor) const {
  if (factor == 0 || plan().blocks % factor != 0) {
    throw InvalidArgument(message("a fold's factor must divide the ", plan().blocks, " blocks; ",
                                  factor, " does not"));
  }
  return fold(factor, plan().rate);
}

Filter Filter::folded_to_rate(double rate) const {
  require_plannable(rate);
  const auto keys = static_cast<std::uint64_t>(statistics().estimated_keys);
  std::uint64_t factor = 1;
  while (plan().blocks % (2 * factor) == 0 &&
         Plan{plan().blocks / (2 * factor), plan().k}.rate_at(keys) <= rate) {
    factor *= 2;
  }
  // The model only estimates; the folded bits have the last word.
  for (; factor > 1; factor /= 2) {
    Filter result = fold(factor, rate);
    if (result.statistics().rate <= rate) return result;
  }
  return *this;
}

void Filter::clear() noexcept { std::ranges::fill(buffer_.span(), std::byte{0}); }

}  // namespace blockbloom
