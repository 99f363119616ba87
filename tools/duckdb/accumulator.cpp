#include "tools/duckdb/accumulator.h"

#include <string>

#include "blockbloom/error.h"

namespace blockbloom::sql {
namespace {

constexpr std::size_t hashes_a_part = 1 << 16;

Filter empty_filter(const Request& request, std::uint64_t keys) {
  return Filter(plan(keys, request.rate, Prefer::speed), {.type = std::string(request.key_type)});
}

}  // namespace

void Accumulator::start(const Request& request) {
  if (request_ == request) return;
  if (request_) throw InvalidArgument("the rate and the number of keys must not vary in a group");
  if (request.keys) {
    filter_ = empty_filter(request, *request.keys);
  } else {
    static_cast<void>(plan(0, request.rate));  // refuses a bad rate now, not after the last row
  }
  request_ = request;
}

void Accumulator::add(const Request& request, std::span<const Hash> hashes) {
  start(request);
  rows_ += hashes.size();
  if (filter_) return filter_->insert(hashes);
  if (parts_.empty() || parts_.back().use_count() > 1 ||
      parts_.back()->size() + hashes.size() > hashes_a_part) {
    parts_.push_back(std::make_shared<std::vector<Hash>>());
    if (rows_ >= hashes_a_part) parts_.back()->reserve(hashes_a_part);
  }
  parts_.back()->insert(parts_.back()->end(), hashes.begin(), hashes.end());
}

void Accumulator::add(const Accumulator& other) {
  if (!other.request_) return;
  start(*other.request_);
  rows_ += other.rows_;
  if (filter_) return filter_->merge(*other.filter_);
  parts_.insert(parts_.end(), other.parts_.begin(), other.parts_.end());
}

Filter Accumulator::finish() const {
  if (!request_) return empty_filter({}, 0);
  if (filter_) {
    if (rows_ > *request_->keys && filter_->statistics().rate > request_->rate) {
      throw InvalidArgument("there are more distinct keys than the " +
                            std::to_string(*request_->keys) +
                            " given to blockbloom_build(): raise that number, or leave it out");
    }
    return *filter_;
  }
  Filter filter = empty_filter(*request_, rows_);
  for (const auto& part : parts_) filter.insert(*part);
  return filter.folded_to_rate(request_->rate);  // repeated keys needed no room
}

}  // namespace blockbloom::sql
