// Lets threads through one at a time, in the order of their tickets.
#pragma once

#include <atomic>
#include <condition_variable>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <thread>
#include <vector>

namespace blockbloom::cli {

// Tickets count from 0, and each of `threads` holds one at a time.
class Turns {
 public:
  explicit Turns(unsigned threads) : wakers_(threads) {}

  // Returns false if the turn will never come.
  bool wait_for(std::uint64_t ticket) {
    const auto is_decided = [&] { return current_ == ticket || closed_; };
    // Most waits are shorter than falling asleep and being woken.
    for (int i = 0; i < 100 && !is_decided(); ++i) std::this_thread::yield();
    if (!is_decided()) {
      std::unique_lock lock(mutex_);
      wakers_[ticket % wakers_.size()].wait(lock, is_decided);
    }
    return !closed_;
  }

  // Ends the caller's turn.
  void pass() {
    std::unique_lock lock(mutex_);
    const std::uint64_t next = ++current_;
    lock.unlock();
    wakers_[next % wakers_.size()].notify_all();
  }

  void close() {
    const std::lock_guard lock(mutex_);
    closed_ = true;
    for (std::condition_variable& waker : wakers_) waker.notify_all();
  }

 private:
  std::atomic<std::uint64_t> current_ = 0;
  std::atomic<bool> closed_ = false;
  std::mutex mutex_;
  std::vector<std::condition_variable> wakers_;
};

}  // namespace blockbloom::cli
