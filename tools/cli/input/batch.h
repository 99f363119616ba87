// A cache-sized run of rows from one input, each with its key.
#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>

#include "blockbloom/keys.h"

namespace blockbloom::cli {

// Blank, comment, title, header and unreadable rows are not among them, so a batch
// can be empty. Everything that it hands out lasts until `emit` returns.
class Batch {
 public:
  [[nodiscard]] std::size_t size() const noexcept { return size_; }

  [[nodiscard]] Keys keys() const noexcept {
    return integers_ ? Keys(integers()) : Keys(strings());
  }
  // The keys again; the span of the kind that the key type does not have is empty.
  [[nodiscard]] std::span<const std::uint64_t> integers() const noexcept {
    return {integers_, integers_ ? size_ : 0};
  }
  [[nodiscard]] std::span<const std::string_view> strings() const noexcept {
    return {strings_, strings_ ? size_ : 0};
  }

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

  std::span<const std::uint32_t> key_rows_;
  std::string_view text_;
  const std::uint32_t* row_begins_ = nullptr;
  const std::uint32_t* row_ends_ = nullptr;
  const std::uint64_t* integers_ = nullptr;
  const std::string_view* strings_ = nullptr;
  std::size_t size_ = 0;
  std::size_t slot_ = 0;
};

constexpr std::size_t batch_slots(unsigned threads) { return std::size_t{2} * threads; }

}  // namespace blockbloom::cli
