#pragma once

#include <cerrno>
#include <cstdlib>
#include <filesystem>
#include <string>
#include <system_error>

namespace blockbloom::bench {

// A path in a private folder under TMPDIR, which goes when this does.
class TemporaryFile {
 public:
  TemporaryFile() {
    if (mkdtemp(folder_.data()) == nullptr) {
      throw std::system_error(errno, std::generic_category(), folder_);
    }
  }
  TemporaryFile(const TemporaryFile&) = delete;
  TemporaryFile& operator=(const TemporaryFile&) = delete;
  ~TemporaryFile() {
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  [[nodiscard]] std::filesystem::path path() const { return folder_ + "/filter"; }

 private:
  std::string folder_ = std::filesystem::temp_directory_path() / "blockbloom-bench-XXXXXX";
};

}  // namespace blockbloom::bench
