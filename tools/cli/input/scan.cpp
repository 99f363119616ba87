// Each thread takes a numbered block, cuts it into whole rows in its turn, parses and works on them
// alone, and hands them in to be emitted in order. The bytes stay in one core's cache throughout.

#include "tools/cli/input/scan.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>
#include <memory>
#include <mutex>
#include <system_error>
#include <thread>
#include <utility>

#include "tools/cli/input/chunk.h"
#include "tools/cli/input/chunk_parser.h"
#include "tools/cli/input/describe.h"
#include "tools/cli/input/encoding.h"
#include "tools/cli/input/fault_reporter.h"
#include "tools/cli/input/file_stream.h"
#include "tools/cli/input/sequence.h"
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
  bool has_begun = false;
  std::uint64_t bytes_of_earlier_files = 0;
};

// Scans the rows of one text, which is `file` itself or comes out of it.
class TextScan {
 public:
  TextScan(Job& job, FileStream& file, Stream& text, const TextFormat& format,
           std::string printed_as)
      : job_(job),
        file_(file),
        text_(text),
        format_(format),
        printed_as_(std::move(printed_as)),
        reads_in_parallel_(&text == &file && file.bytes_left()),
        cutter_(format.dialect),
        faults_(text.name(), format, job.options, traits_of(job.keys.type), job.handlers.reject) {}

  void run() {
    std::uint64_t threads = job_.options.threads;
    if (reads_in_parallel_ || text_.ended()) {
      const std::uint64_t bytes = reads_in_parallel_ ? *file_.bytes_left() : text_.ahead().size();
      threads = std::min(threads, bytes / job_.options.block_bytes + 1);
    }
    {
      std::vector<std::jthread> others;
      try {
        for (std::size_t i = 1; i < threads; ++i) others.emplace_back([this, i] { work(i); });
      } catch (const std::system_error&) {
        // The system has no more threads to give, so those that started do all the work.
      }
      work(0);
    }
    if (failure_) std::rethrow_exception(failure_);
    faults_.finish();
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
          slot.parser.emplace(*slot.keys, job_.options, job_.keys.type, !job_.handlers.reject,
                              thread * slots_a_thread + choice);
        }
        std::optional<Encoder>& encoder = encoders_[thread * slots_a_thread + choice];
        if (!encoder && !printed_as_.empty()) encoder.emplace(printed_as_);
        slot.parser->parse(slot.chunk, format_, encoder ? &*encoder : nullptr);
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
    faults_.look_before(text);
    if (handlers.emit) handlers.emit(parser.batch());
    job_.summary.rows += parser.batch().size();
    faults_.report(parser, text);
    if (handlers.progress) handlers.progress(job_.bytes_of_earlier_files + file_.bytes_read());
  }

  Job& job_;
  FileStream& file_;
  Stream& text_;
  const TextFormat& format_;
  const std::string printed_as_;
  std::vector<std::optional<Encoder>> encoders_{job_.slots.size()};
  const bool reads_in_parallel_;
  std::atomic<std::uint64_t> next_ticket_ = 0;

  // The chunks cut so far. Only the holder of the next ticket uses the cutter and reads a stream.
  Sequence cut_{job_.options.threads};
  RowCutter cutter_;

  std::mutex mutex_;
  std::vector<const Slot*> finished_{job_.slots.size()};  // By ticket, round and round.
  // Advanced under the mutex. What follows belongs to the one thread that is emitting.
  Sequence emitted_{job_.options.threads};
  FaultReporter faults_;
  std::exception_ptr failure_;
};

void scan_text(Job& job, FileStream& file, Stream& bytes) {
  const KeyTraits& traits = traits_of(job.keys.type);
  const bool is_raw = takes_raw_lines(job.options, traits) && job.options.encoding.empty();
  const DecodedText decoded = is_raw ? DecodedText{} : decode(bytes, job.options.encoding);
  Stream& text = decoded.stream ? *decoded.stream : bytes;
  const TextFormat format = describe(text, job.options, traits);
  std::ranges::copy(format.titles, std::back_inserter(job.summary.skipped));

  // The output starts as its first text did.
  const bool is_marked = decoded.has_byte_order_mark && !decoded.printed_as.empty();
  std::string top(!std::exchange(job.has_begun, true) && is_marked ? byte_order_mark : "");
  if (!format.header.empty() && format.header_row() != job.last_header) {
    job.last_header = format.header_row();
    top += format.header;
  }
  if (!top.empty() && job.handlers.header) {
    if (!decoded.printed_as.empty()) Encoder(decoded.printed_as).encode(top);
    job.handlers.header(top);
  }
  TextScan(job, file, text, format, decoded.printed_as).run();
}

}  // namespace

std::string with_option_names(std::string_view message, const ScanOptions& options) {
  std::string worded(message);
  if (!options.is_list) return worded;
  for (const char* name :
       {"--column", "--header", "--separator", "--quoting", "--encoding", "--rejects"}) {
    for (std::size_t at = 0; (at = worded.find(name, at)) != std::string::npos;) {
      worded.insert(at + 2, "list-");
    }
  }
  return worded;
}

ScanSummary scan(std::span<const std::string> paths, const ScanOptions& options,
                 const KeyOptions& keys, const ScanHandlers& handlers) {
  Job job{options, keys, handlers, std::vector<Slot>(batch_slots(options.threads))};
  for (const std::string& path : or_standard_input(paths)) {
    FileStream file(path);
    for_each_unpacked(file, [&](Stream& bytes) { scan_text(job, file, bytes); });
    file.check_unchanged();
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
