// What happens, in the order of a text, to the rows that could not be read.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <string>
#include <string_view>

#include "tools/cli/input/chunk_parser.h"
#include "tools/cli/input/row_checker.h"

namespace blockbloom::cli {

// All its calls throw InputError to end the scan.
class FaultReporter {
 public:
  using Reject = std::function<void(const UnreadableRow&)>;

  // The arguments outlive it. `reject` may be empty.
  FaultReporter(const std::string& name, const TextFormat& format, const ScanOptions& options,
                const KeyTraits& keys, const Reject& reject);

  // Call it for each chunk before the chunk's rows are used, and then report().
  void look_before(std::string_view text);
  void report(const ChunkParser& parser, std::string_view text);

  // Call it at the end of the text.
  void finish() const;

 private:
  [[nodiscard]] std::string explanation(const UnreadableRow& row) const;

  const std::string& name_;
  const TextFormat& format_;
  const ScanOptions& options_;
  const KeyTraits& keys_;
  const Reject& reject_;
  TableLookout lookout_;
  std::uint64_t line_;
  std::size_t bytes_ = 0;
  std::uint64_t rows_ = 0;
  std::uint64_t rejected_ = 0;
  std::string first_rejected_;
};

}  // namespace blockbloom::cli
