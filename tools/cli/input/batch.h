// A cache-sized run of rows from one input, with their keys.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "blockbloom/keys.h"
#include "simd/text/kernels.h"

namespace blockbloom::cli {

class Encoder;

// Blank, comment, title, header and unreadable rows are not among them, so a batch can be empty.
// Everything that it hands out lasts until `emit` returns.
class Batch {
 public:
  // The number of rows.
  [[nodiscard]] std::size_t size() const noexcept { return rows_.size(); }

  [[nodiscard]] Keys keys() const noexcept {
    return strings_.empty() ? Keys(integers_) : Keys(strings_);
  }
  // The keys again; the span of the kind that the key type does not have is empty.
  [[nodiscard]] std::span<const std::uint64_t> integers() const noexcept { return integers_; }
  [[nodiscard]] std::span<const std::string_view> strings() const noexcept { return strings_; }

  // Empty where row i has key i. A domain to look up has several keys: this then has each key's
  // row.
  [[nodiscard]] std::span<const std::uint32_t> key_rows() const noexcept { return key_rows_; }

  // Appends original rows to `out`, each with its own line ending, or "\n" where it had none.
  // `rows` are indices, in rising order.
  void append_rows(std::span<const std::uint32_t> rows, std::string& out) const;

  // Below batch_slots(threads), and held by no other batch from `work` until `emit` returns: an
  // index into the caller's own buffers, to carry results from one to the other.
  [[nodiscard]] std::size_t slot() const noexcept { return slot_; }

 private:
  friend class ChunkParser;

  std::string_view text_;
  std::span<const simd::text::Span> rows_;
  std::span<const std::uint64_t> integers_;
  std::span<const std::string_view> strings_;
  std::span<const std::uint32_t> key_rows_;
  const Encoder* encoder_ = nullptr;  // for rows that are not printed as UTF-8
  std::size_t slot_ = 0;
};

// With a second slot, a thread goes on while its last batch waits to be emitted: 13% faster.
constexpr std::size_t batch_slots(unsigned threads) { return std::size_t{2} * threads; }

}  // namespace blockbloom::cli
