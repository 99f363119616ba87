// A new file that takes the place of a path at once, or not at all.
#pragma once

#include <sys/types.h>

#include <cstdint>
#include <filesystem>
#include <string>

#include "src/os/file.h"

namespace blockbloom::detail {

// Where a path's file is or will be, once symbolic links are followed.
struct Destination {
  explicit Destination(const std::filesystem::path& given);

  std::filesystem::path path;
  Descriptor directory;
  std::uint64_t name_hash;
};

class Replacement {
 public:
  // Throws as check_replaceable() does.
  explicit Replacement(const std::filesystem::path& path);
  Replacement(const Replacement&) = delete;
  Replacement& operator=(const Replacement&) = delete;
  // Without a commit(), the new file is gone.
  ~Replacement();

  [[nodiscard]] const OpenFile& file() const noexcept { return file_; }
  void commit();

 private:
  bool create_unnamed(mode_t mode);
  void create_named(mode_t mode);
  void name_aside();
  void clear_aside() const;
  void copy_permissions() const;

  Destination destination_;
  // The new file's name until the rename. It is the same for each save of a path, so that what a
  // killed writer left is cleared by the next. A writer keeps its file locked, to show it is alive.
  std::filesystem::path aside_;
  OpenFile file_;
  bool is_aside_ = false;
};

}  // namespace blockbloom::detail
