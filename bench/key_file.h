// A user's own keys, one per line. Half are the members and half the non-members.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace blockbloom::bench {

class KeyFile {
 public:
  // Throws, with the cause, if the file is not a list of enough keys.
  explicit KeyFile(const std::filesystem::path& path);
  KeyFile(const KeyFile&) = delete;
  KeyFile& operator=(const KeyFile&) = delete;

  // The distinct keys, in order: as integers if every line is one, and else as strings. Those at
  // even places are the members.
  [[nodiscard]] const std::vector<std::uint64_t>& integers() const { return integers_; }
  [[nodiscard]] const std::vector<std::string_view>& strings() const { return strings_; }

  // There are as many non-members.
  [[nodiscard]] std::uint64_t members() const { return (integers_.size() + strings_.size()) / 2; }
  [[nodiscard]] std::string description() const;

 private:
  std::string text_;
  std::vector<std::uint64_t> integers_;
  std::vector<std::string_view> strings_;
};

}  // namespace blockbloom::bench
