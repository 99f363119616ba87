// What the tests of files share.
#pragma once

#include <gtest/gtest.h>

#include <cstdlib>
#include <filesystem>
#include <iterator>
#include <string>

#include "tests/file/samples.h"
#include "tests/library/support.h"

namespace blockbloom::test {

namespace fs = std::filesystem;

// Gives each test an empty directory.
class InDirectory : public ::testing::Test {
 protected:
  ~InDirectory() override { fs::remove_all(directory); }

  [[nodiscard]] std::ptrdiff_t files() const {
    return std::distance(fs::directory_iterator(directory), {});
  }

  [[nodiscard]] BuilderOptions least_memory(unsigned threads = 1) const {
    return {directory, min_builder_memory, Threads{threads}};
  }

  const fs::path directory = [] {
    std::string name = fs::temp_directory_path() / "blockbloom-test-XXXXXX";
    return fs::path(mkdtemp(name.data()));
  }();
  const fs::path path = directory / "filter.bloom";
};

inline Plan at_one_percent(std::uint64_t keys) { return plan(keys, 0.01); }

inline Filter filter_of(const Keys& keys, const Plan& plan, const KeyScheme& scheme = {}) {
  Filter filter(plan, scheme);
  filter.insert(keys);
  return filter;
}

// Passes if the call throws an E whose message has these words.
template <class E, class Call>
::testing::AssertionResult throws(const std::string& words, Call call) {
  try {
    static_cast<void>(call());
  } catch (const E& error) {
    if (std::string(error.what()).find(words) != std::string::npos) {
      return ::testing::AssertionSuccess();
    }
    return ::testing::AssertionFailure() << "the message is: " << error.what();
  }
  return ::testing::AssertionFailure() << "nothing was thrown";
}

inline Rows selected(const KeyIndex& index, const Keys& keys) {
  Rows rows(keys.size());
  rows.resize(index.select(keys, rows));
  return rows;
}

// The exact answers of a file: its filter's, confirmed by its index.
inline Bytes exact_answers(const FilterFile& file, const Keys& keys) {
  Bytes bitmap = answers(file.filter(), keys);
  Rows rows = rows_in(bitmap);
  const std::size_t present = file.index().confirm(keys, bitmap);
  rows.resize(file.index().confirm(keys, rows));
  EXPECT_EQ(present, rows.size());
  EXPECT_TRUE(rows == rows_in(bitmap));
  EXPECT_TRUE(rows == selected(file.index(), keys));
  return bitmap;
}

}  // namespace blockbloom::test
