// Times rival cases in turn, round after round, so that a noisy machine slows them all alike.
#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace blockbloom::bench {

// One case, ready to run.
struct Trial {
  std::function<void()> prepare = [] {};  // before each step, off the clock
  std::function<std::size_t()> step;      // returns the number of items done: keys, or bytes
  std::size_t warm_up_items = 1;          // what it takes to win the caches back from a rival
  std::function<void()> undo = [] {};     // after each step, off the clock
  std::map<std::string, double> facts = {};
  std::string_view kernel = {};  // blockbloom's; empty for the default
};

// Builds its value at first use, so that a case that is filtered out costs nothing.
template <class T>
using Lazy = std::function<T&()>;

class Race {
 public:
  Race(std::string point, std::string operation)
      : point_(std::move(point)), operation_(std::move(operation)) {}

  // The value lasts until a race at another point starts.
  template <class Make, class T = typename std::invoke_result_t<Make>::element_type>
  static Lazy<T> lazy(Make make) {
    return [make, cached = std::make_shared<std::weak_ptr<T>>()]() -> T& {
      if (cached->expired()) {
        const std::shared_ptr<T> value = make();
        keep(value);
        *cached = value;
      }
      return *cached->lock();
    };
  }

  void add(const std::string& name, std::function<Trial()> make);

  // Hands the cases to Google Benchmark, each `rounds` times under one name.
  void schedule(int rounds) const;

 private:
  static void keep(std::shared_ptr<void> value);

  std::string point_;
  std::string operation_;
  std::vector<std::pair<std::string, Lazy<Trial>>> cases_;
};

}  // namespace blockbloom::bench
