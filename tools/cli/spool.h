// Keeps batches to go through again, since a pipe can be read only once.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "blockbloom/batch_prober.h"
#include "tools/cli/input/batch.h"
#include "tools/cli/output.h"

namespace blockbloom::cli {

// Reads as a Batch does.
class SpooledBatch {
 public:
  [[nodiscard]] std::size_t size() const {
    return key_rows_.empty() ? keys().size() : std::size_t{key_rows_.back()} + 1;
  }
  [[nodiscard]] Keys keys() const { return strings_.empty() ? Keys(integers_) : Keys(strings_); }
  [[nodiscard]] std::span<const std::uint32_t> key_rows() const { return key_rows_; }
  void append_rows(std::span<const std::uint32_t> rows, std::string& out) const;
  [[nodiscard]] std::size_t slot() const { return slot_; }

 private:
  friend class Spool;

  std::span<const std::uint64_t> integers_;
  std::vector<std::string_view> strings_;
  std::span<const std::uint32_t> key_rows_;
  std::span<const std::uint64_t> row_ends_;
  std::string_view text_;
  std::size_t slot_ = 0;
};

// As ScanHandlers. Only `work` is required.
struct ReplayHandlers {
  std::function<void(const SpooledBatch&)> work;
  std::function<void(const SpooledBatch&)> emit{};
  std::function<void(std::string_view)> header{};
};

// Holds a few megabytes in memory, and the rest in a private, nameless temporary file.
class Spool {
 public:
  // Without `keeps_rows`, only the keys can be had again.
  explicit Spool(bool keeps_rows) : keeps_rows_(keeps_rows) {}

  void add(const Batch& batch);
  void add_header(std::string_view row);

  // Hands over all that was added, in order. It can be repeated, but nothing may be added after it.
  void replay(Threads threads, const ReplayHandlers& handlers);

 private:
  template <class T>
  void put(std::span<const T> items);
  void spill();
  SpooledBatch take_record(std::span<const std::uint64_t>& words) const;
  void replay_records(std::span<const std::uint64_t> words, Threads threads,
                      const ReplayHandlers& handlers) const;

  bool keeps_rows_;
  bool string_keys_ = false;
  // Each record is five arrays: integer keys or the ends of string keys, the bytes of string keys,
  // each key's row, the ends of rows, and their bytes. Each array follows its length. A header has
  // only the last.
  std::vector<std::uint64_t> words_;
  OwnedFile file_;
  std::string directory_;
  std::vector<std::size_t> spilled_words_;  // of each run of whole records in the file
};

}  // namespace blockbloom::cli
