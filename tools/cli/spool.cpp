#include "tools/cli/spool.h"

#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <filesystem>
#include <future>

#include "blockbloom/resources.h"

namespace blockbloom::cli {
namespace {

// Enough that a few hundred thousand rows never touch the disk.
constexpr std::size_t memory_words = (std::size_t{16} << 20) / sizeof(std::uint64_t);

constexpr std::size_t words_for(std::size_t bytes) { return (bytes + 7) / 8; }

template <class T>
std::span<const T> take(std::span<const std::uint64_t>& words) {
  const std::span items(reinterpret_cast<const T*>(words.data() + 1), words.front());
  words = words.subspan(1 + words_for(items.size_bytes()));
  return items;
}

std::string_view piece(std::string_view text, std::span<const std::uint64_t> ends, std::size_t i) {
  const std::size_t begin = i == 0 ? 0 : ends[i - 1];
  return text.substr(begin, ends[i] - begin);
}

std::string_view take_text(std::span<const std::uint64_t>& words) {
  const auto text = take<char>(words);
  return {text.data(), text.size()};
}

}  // namespace

void SpooledBatch::append_rows(std::span<const std::uint32_t> rows, std::string& out) const {
  for (const std::uint32_t row : rows) out += piece(text_, row_ends_, row);
}

template <class T>
void Spool::put(std::span<const T> items) {
  words_.push_back(items.size());
  if (items.empty()) return;
  const std::size_t start = words_.size();
  words_.resize(start + words_for(items.size_bytes()));
  std::memcpy(&words_[start], items.data(), items.size_bytes());
}

void Spool::add(const Batch& batch) {
  words_.reserve(2 * memory_words);
  std::vector<std::uint64_t> ends;
  std::string text;
  for (const std::string_view key : batch.strings()) ends.push_back((text += key).size());
  string_keys_ = !ends.empty();
  put<std::uint64_t>(string_keys_ ? ends : batch.integers());
  put<char>(text);
  put(batch.key_rows());

  ends.clear();
  text.clear();
  for (std::uint32_t row = 0; keeps_rows_ && row < batch.size(); ++row) {
    batch.append_rows({&row, 1}, text);
    ends.push_back(text.size());
  }
  put<std::uint64_t>(ends);
  put<char>(text);
  if (words_.size() >= memory_words) spill();
}

void Spool::add_header(std::string_view row) {
  words_.insert(words_.end(), 4, 0);
  put<char>(row);
}

void Spool::spill() {
  if (!file_) {
    directory_ = temporary_directory().string();
    std::string path = directory_ + "/blockbloom-XXXXXX";
    const int descriptor = mkstemp(path.data());
    if (descriptor >= 0 && unlink(path.c_str()) == 0) file_.reset(fdopen(descriptor, "w+b"));
    if (!file_) fail_with_errno(directory_, "create a temporary file (TMPDIR can move it)");
  }
  if (std::fwrite(words_.data(), sizeof words_[0], words_.size(), file_.get()) != words_.size() ||
      std::fflush(file_.get()) != 0) {
    fail_with_errno(directory_, "write a temporary file (TMPDIR can move it)");
  }
  spilled_words_.push_back(words_.size());
  words_.clear();
}

SpooledBatch Spool::take_record(std::span<const std::uint64_t>& words) const {
  SpooledBatch batch;
  const auto keys = take<std::uint64_t>(words);
  const std::string_view key_text = take_text(words);
  if (string_keys_) {
    batch.strings_.resize(keys.size());
    for (std::size_t i = 0; i < keys.size(); ++i) batch.strings_[i] = piece(key_text, keys, i);
  } else {
    batch.integers_ = keys;
  }
  batch.key_rows_ = take<std::uint32_t>(words);
  batch.row_ends_ = take<std::uint64_t>(words);
  batch.text_ = take_text(words);
  return batch;
}

void Spool::replay_records(std::span<const std::uint64_t> words, Threads threads,
                           const ReplayHandlers& handlers) const {
  while (!words.empty()) {
    std::vector<SpooledBatch> round;
    while (!words.empty() && round.size() < threads.count) round.push_back(take_record(words));

    std::vector<std::future<void>> work;
    for (SpooledBatch& batch : round) {
      batch.slot_ = work.size();
      // The first runs on this thread, when it is waited for, as does any whose thread cannot
      // start.
      const auto policy =
          work.empty() ? std::launch::deferred : std::launch::async | std::launch::deferred;
      work.push_back(std::async(policy, [&] {
        if (batch.size() > 0) handlers.work(batch);
      }));
    }
    for (const SpooledBatch& batch : round) {
      work[batch.slot_].get();
      if (batch.size() > 0 && handlers.emit) handlers.emit(batch);
      if (batch.size() == 0 && handlers.header) handlers.header(batch.text_);
    }
  }
}

void Spool::replay(Threads threads, const ReplayHandlers& handlers) {
  if (file_) std::rewind(file_.get());
  std::vector<std::uint64_t> run;
  for (const std::size_t size : spilled_words_) {
    run.resize(size);
    if (std::fread(run.data(), sizeof run[0], size, file_.get()) != size) {
      fail_with_errno(directory_, "read a temporary file");
    }
    replay_records(run, threads, handlers);
  }
  replay_records(words_, threads, handlers);
}

}  // namespace blockbloom::cli
