// Each thread takes a numbered block, cuts it into whole rows in its turn, parses and works on them
// alone, and hands them in to be emitted in order. The bytes stay in one core's cache throughout.

#include "tools/cli/input/scan.h"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <thread>
#include <utility>

#include "tools/cli/input/chunk.h"
#include "tools/cli/input/chunk_parser.h"
#include "tools/cli/input/file_stream.h"
#include "tools/cli/input/layout.h"
#include "tools/cli/input/sample.h"
#include "tools/cli/input/sequence.h"
#include "tools/cli/input/unicode.h"
#include "tools/cli/input/unpack.h"

namespace blockbloom::cli {
namespace {

std::span<const std::string> or_standard_input(std::span<const std::string> paths) {
  static const std::string standard_input = "-";
  return paths.empty() ? std::span(&standard_input, 1) : paths;
}

// Holds a chunk from when it is read until it is emitted.
struct Slot {
  TextChunk chunk;
  std::shared_ptr<KeyParser> keys;
  std::optional<ChunkParser> parser;
  std::exception_ptr failure;
};

constexpr std::size_t slots_a_thread = batch_slots(1);
static_assert(slots_a_thread == 2);

// What lasts from one text to the next.
struct Job {
  const ScanOptions& options;
  const KeyOptions& keys;
  const ScanHandlers& handlers;
  std::vector<Slot> slots;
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
      for (std::size_t i = 1; i < threads; ++i) others.emplace_back([this, i] { work(i); });
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
  }

 private:
  void work(std::size_t thread) noexcept {
    const std::span<Slot> own =
        std::span(job_.slots).subspan(thread * slots_a_thread, slots_a_thread);
    // How many chunks must have been emitted for each slot to be free.
    std::array<std::uint64_t, slots_a_thread> free_at{};
    while (true) {
      // The first is used whenever it is free, to stay in cache.
      const std::size_t choice =
          emitted_.has_reached(free_at[0]) || free_at[0] < free_at[1] ? 0 : 1;
      if (!emitted_.wait_for(free_at[choice])) return;
      Slot& slot = own[choice];
      const std::uint64_t ticket = next_ticket_++;
      free_at[choice] = ticket + 1;
      try {
        if (!read(ticket, slot.chunk)) return;
        if (!slot.parser) {
          // A parser of numbers has much to learn, and batches keep nothing of it, so it is shared.
          slot.keys = choice > 0 && traits_of(job_.keys.type).integer_keys
                          ? own[0].keys
                          : make_key_parser(job_.keys);
          slot.parser.emplace(*slot.keys, job_.keys.type, !job_.handlers.reject,
                              thread * slots_a_thread + choice);
        }
        slot.parser->parse(slot.chunk, layout_);
        if (job_.handlers.work) job_.handlers.work(slot.parser->batch());
      } catch (...) {
        // It waits in line too, so that the first failure in the input is the one reported.
        slot.failure = std::current_exception();
        return hand_in(ticket, slot);
      }
      hand_in(ticket, slot);
    }
  }

  // Returns false if there is no chunk for this ticket.
  bool read(std::uint64_t ticket, TextChunk& chunk) {
    const std::span<char> room = chunk.prepare(job_.options.block_bytes);
    std::size_t count = reads_in_parallel_ ? file_.read_at(ticket * room.size(), room) : 0;
    if (!cut_.wait_for(ticket)) return false;
    if (!reads_in_parallel_) count = text_.read(room);
    if (cutter_.cut({room.data(), count}, chunk)) {
      cut_.advance();
    } else {
      cut_.close();
    }
    return true;
  }

  // Emits all chunks that are now next in line, or leaves this one to whoever finishes its
  // forerunner.
  void hand_in(std::uint64_t ticket, const Slot& slot) noexcept {
    std::unique_lock lock(mutex_);
    finished_[ticket % finished_.size()] = &slot;
    if (!emitted_.has_reached(ticket)) return;
    while (const Slot* next = std::exchange(finished_[ticket++ % finished_.size()], nullptr)) {
      lock.unlock();
      try {
        if (next->failure) std::rethrow_exception(next->failure);
        emit(*next->parser, next->chunk.text());
      } catch (...) {
        failure_ = std::current_exception();
        file_.cancel();
        cut_.close();
        emitted_.close();
        return;
      }
      lock.lock();
      emitted_.advance();
    }
  }

  void emit(const ChunkParser& parser, std::string_view text) {
    const ScanHandlers& handlers = job_.handlers;
    if (handlers.emit) handlers.emit(parser.batch());
    rows_ += parser.batch().size();
    job_.summary.rows += parser.batch().size();

    std::uint64_t line = line_;
    std::size_t counted = 0;
    for (const Fault& fault : parser.faults()) {
      line +=
          count_line_ends(text.substr(counted, fault.row.begin - counted), layout_.dialect.syntax);
      counted = fault.row.begin;
      const UnreadableRow row{text_.name(), line, fault.cause, fault.row.in(text.data())};
      if (fault.is_fatal) throw InputError(row.file, row.line, row.cause);
      if (!handlers.reject) throw InputError(row.file, row.line, explanation(row));
      handlers.reject(row);
    }
    line_ += parser.line_ends();
    if (handlers.progress) handlers.progress(job_.bytes_of_earlier_files + file_.bytes_read());
  }

  [[nodiscard]] std::string explanation(const UnreadableRow& row) const {
    const ScanOptions& options = job_.options;
    const char* const column_hint = options.is_list ? "--list-column picks the key out of a table; "
                                                    : "--column picks the key out of a table; ";
    const char* const header_hint =
        options.is_list ? "--list-column NAME skips a header; " : "--header skips a header; ";
    const bool may_be_table = (options.column.empty() || options.only_for_tables) &&
                              row.text.find_first_of(usual_separators) != std::string_view::npos;
    const bool may_be_header = rows_ == 0 && layout_.header.empty();
    return fmt::format("{}: {} ({}{}--rejects FILE sets such rows aside)", excerpt(row.text),
                       row.cause, may_be_table ? column_hint : "",
                       may_be_header ? header_hint : "");
  }

  Job& job_;
  FileStream& file_;
  Stream& text_;
  const Layout& layout_;
  const bool reads_in_parallel_;
  std::atomic<std::uint64_t> next_ticket_ = 0;

  // The chunks cut so far. Only the holder of the next ticket uses the cutter and reads a stream.
  Sequence cut_{job_.options.threads};
  RowCutter cutter_;

  std::mutex mutex_;
  std::vector<const Slot*> finished_{job_.slots.size()};  // By ticket, round and round.
  // Advanced under the mutex. What follows belongs to the one thread that is emitting.
  Sequence emitted_{job_.options.threads};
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
  Job job{options, keys, handlers, std::vector<Slot>(batch_slots(options.threads))};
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
