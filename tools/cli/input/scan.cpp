// Each thread takes a numbered block, cuts it into whole rows in its turn, parses and works on them
// alone, and emits them in its turn. The bytes stay in one core's cache from read to output.

#include "tools/cli/input/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>
#include <exception>
#include <memory>
#include <thread>

#include "tools/cli/input/chunk.h"
#include "tools/cli/input/chunk_parser.h"
#include "tools/cli/input/file_stream.h"
#include "tools/cli/input/layout.h"
#include "tools/cli/input/sample.h"
#include "tools/cli/input/turns.h"
#include "tools/cli/input/unicode.h"
#include "tools/cli/input/unpack.h"

namespace blockbloom::cli {
namespace {

std::span<const std::string> or_standard_input(std::span<const std::string> paths) {
  static const std::string standard_input = "-";
  return paths.empty() ? std::span(&standard_input, 1) : paths;
}

struct Worker {
  TextChunk chunk;
  ChunkParser parser;
};

// What lasts from one text to the next.
struct Job {
  const ScanOptions& options;
  const KeyOptions& keys;
  const ScanHandlers& handlers;
  std::vector<std::unique_ptr<Worker>> workers;
  ScanSummary summary{};
  std::string last_header{};
  std::uint64_t bytes_of_earlier_files = 0;
};

// Scans the rows of one text, which is `file` itself or comes out of it.
class TextScan {
 public:
  TextScan(Job& job, FileStream& file, Stream& text, const Layout& layout)
      : job_(job),
        file_(file),
        text_(text),
        layout_(layout),
        reads_in_parallel_(&text == &file && file.bytes_left()),
        cutter_(layout.dialect),
        line_(layout.data_line) {}

  void run() {
    std::uint64_t threads = job_.options.threads;
    if (reads_in_parallel_ || text_.ended()) {
      const std::uint64_t bytes = reads_in_parallel_ ? *file_.bytes_left() : text_.ahead().size();
      threads = std::min(threads, bytes / job_.options.block_bytes + 1);
    }
    {
      std::vector<std::jthread> others;
      for (std::size_t slot = 1; slot < threads; ++slot)
        others.emplace_back([this, slot] { work(slot); });
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(std::size_t slot) noexcept {
    while (true) {
      const std::uint64_t ticket = next_ticket_++;
      std::unique_ptr<Worker>& worker = job_.workers[slot];
      std::exception_ptr failure;
      bool is_last = false;
      try {
        if (!worker) {
          worker = std::make_unique<Worker>(
              Worker{{}, ChunkParser(job_.keys, !job_.handlers.reject, slot)});
        }
        const std::optional<bool> has_more = read(ticket, worker->chunk);
        if (!has_more) return;
        is_last = !*has_more;
        worker->parser.parse(worker->chunk, layout_);
        if (job_.handlers.work) job_.handlers.work(worker->parser.batch());
      } catch (...) {
        // It waits for its turn too, so that the first failure in the input is the one reported.
        failure = std::current_exception();
      }
      if (!emit_turns_.wait_for(ticket)) return;
      try {
        if (failure) std::rethrow_exception(failure);
        emit(*worker);
      } catch (...) {
        failure_ = std::current_exception();
        file_.cancel();
        break;
      }
      if (is_last) break;
      emit_turns_.pass();
    }
    read_turns_.close();
    emit_turns_.close();
  }

  // Returns whether more chunks follow, or nothing if there is none for this ticket.
  std::optional<bool> read(std::uint64_t ticket, TextChunk& chunk) {
    const std::span<char> room = chunk.prepare(job_.options.block_bytes);
    std::size_t count = reads_in_parallel_ ? file_.read_at(ticket * room.size(), room) : 0;
    if (!read_turns_.wait_for(ticket)) return std::nullopt;
    if (!reads_in_parallel_) count = text_.read(room);
    const bool has_more = cutter_.cut({room.data(), count}, chunk);
    if (has_more) read_turns_.pass();
    return has_more;
  }

  void emit(const Worker& worker) {
    const ScanHandlers& handlers = job_.handlers;
    const std::string_view text = worker.chunk.text();
    if (handlers.emit) handlers.emit(worker.parser.batch());
    rows_ += worker.parser.batch().size();
    job_.summary.rows += worker.parser.batch().size();

    std::uint64_t line = line_;
    std::size_t counted = 0;
    for (const Fault& fault : worker.parser.faults()) {
      line +=
          count_line_ends(text.substr(counted, fault.row.begin - counted), layout_.dialect.syntax);
      counted = fault.row.begin;
      const UnreadableRow row{text_.name(), line, fault.cause, fault.row.in(text.data())};
      if (fault.is_fatal) throw InputError(row.file, row.line, row.cause);
      if (!handlers.reject) throw InputError(row.file, row.line, explanation(row));
      handlers.reject(row);
      ++job_.summary.rejected;
    }
    line_ += worker.parser.line_ends();
    if (handlers.progress) handlers.progress(job_.bytes_of_earlier_files + file_.bytes_read());
  }

  [[nodiscard]] std::string explanation(const UnreadableRow& row) const {
    const bool may_be_table = job_.options.column.empty() &&
                              row.text.find_first_of(usual_separators) != std::string_view::npos;
    const bool may_be_header = rows_ == 0 && layout_.header.empty();
    return fmt::format("{}: {} ({}{}--rejects FILE sets such rows aside)", excerpt(row.text),
                       row.cause, may_be_table ? "--column picks the key out of a table; " : "",
                       may_be_header ? "--header skips a header; " : "");
  }

  Job& job_;
  FileStream& file_;
  Stream& text_;
  const Layout& layout_;
  const bool reads_in_parallel_;
  std::atomic<std::uint64_t> next_ticket_ = 0;

  Turns read_turns_{job_.options.threads};
  RowCutter cutter_;

  Turns emit_turns_{job_.options.threads};
  std::uint64_t line_;
  std::uint64_t rows_ = 0;
  std::exception_ptr failure_;
};

void scan_text(Job& job, FileStream& file, Stream& bytes) {
  const KeyTraits& traits = traits_of(job.keys.type);
  const std::unique_ptr<Stream> decoded =
      takes_raw_lines(job.options, traits) ? nullptr : decode_by_byte_order_mark(bytes);
  Stream& text = decoded ? *decoded : bytes;
  const Layout layout = read_layout(text, job.options, traits);
  std::ranges::copy(layout.titles, std::back_inserter(job.summary.skipped));
  if (!layout.header.empty() && layout.header_row() != job.last_header) {
    job.last_header = layout.header_row();
    if (job.handlers.header) job.handlers.header(layout.header);
  }
  TextScan(job, file, text, layout).run();
}

}  // namespace

ScanSummary scan(std::span<const std::string> paths, const ScanOptions& options,
                 const KeyOptions& keys, const ScanHandlers& handlers) {
  if (options.separator &&
      std::string_view("\"\r\n").find(*options.separator) != std::string_view::npos) {
    throw InvalidArgument("--separator cannot be a quote or a line end");
  }
  Job job{options, keys, handlers, std::vector<std::unique_ptr<Worker>>(options.threads)};
  for (const std::string& path : or_standard_input(paths)) {
    FileStream file(path);
    for_each_unpacked(file, [&](Stream& bytes) { scan_text(job, file, bytes); });
    job.bytes_of_earlier_files += file.bytes_read();
  }
  return std::move(job.summary);
}

std::optional<std::uint64_t> input_bytes(std::span<const std::string> paths) {
  std::optional<std::uint64_t> total = 0;
  for (const std::string& path : or_standard_input(paths)) {
    const std::optional<std::uint64_t> size = regular_file_size(path);
    total = total && size ? std::optional(*total + *size) : std::nullopt;
  }
  return total;
}

}  // namespace blockbloom::cli
