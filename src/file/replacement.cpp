#include "src/file/replacement.h"

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <system_error>
#include <vector>

#include "blockbloom/error.h"
#include "blockbloom/file.h"

namespace blockbloom {
namespace detail {
namespace {

namespace fs = std::filesystem;

fs::path follow_links(const fs::path& given) {
  constexpr int max_links = 40;  // as in Linux
  fs::path path = fs::path(".") / given;
  for (int links = 0; links < max_links; ++links) {
    std::error_code not_a_link;
    const fs::path target = fs::read_symlink(path, not_a_link);
    if (not_a_link) return path;
    path = path.parent_path() / target;
  }
  throw_io_error(given.string(), "write", ELOOP);
}

void lock_exclusively(const Descriptor& fd, const std::string& name) {
  while (::flock(fd.get(), LOCK_EX) != 0) {
    if (errno != EINTR) throw_io_error(name, "lock");
  }
}

bool is_file_at(const Descriptor& fd, const fs::path& path) {
  struct stat open {};
  struct stat named {};
  return ::fstat(fd.get(), &open) == 0 && ::lstat(path.c_str(), &named) == 0 &&
         open.st_dev == named.st_dev && open.st_ino == named.st_ino;
}

}  // namespace

Destination::Destination(const fs::path& given)
    : path(follow_links(given)), name_hash(Hasher()(path.filename().native()).value) {
  if (!path.has_filename()) throw IoError("'" + given.string() + "' is not the name of a file");
  directory = Descriptor(::open(path.parent_path().c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!directory) throw_io_error(given.string(), "write");
}

Replacement::Replacement(const fs::path& path)
    : destination_(path),
      aside_(destination_.path.parent_path() /
             (".blockbloom-" + std::to_string(destination_.name_hash) + ".tmp")),
      file_{path.string()} {
  check_replaceable(path);
  // A new file gets what the umask allows; another stays private until it has the old one's rights.
  const mode_t mode = ::access(path.c_str(), F_OK) == 0 ? 0600 : 0666;
  if (!create_unnamed(mode)) create_named(mode);
}

Replacement::~Replacement() {
  if (is_aside_) ::unlink(aside_.c_str());
}

void Replacement::commit() {
  copy_permissions();
  if (::fsync(file_.fd.get()) != 0) throw_io_error(file_.name, "write");
  // Writing can take minutes, and the path may have got a file of another kind meanwhile.
  check_replaceable(file_.name);
  if (!is_aside_) name_aside();
  if (::rename(aside_.c_str(), destination_.path.c_str()) != 0) {
    throw_io_error(file_.name, "replace");
  }
  is_aside_ = false;
  // EINVAL: the file system does not sync directories.
  if (::fsync(destination_.directory.get()) != 0 && errno != EINVAL) {
    throw_io_error(file_.name, "sync the directory after saving");
  }
}

// Such a file vanishes with the process. It needs O_TMPFILE, and /proc to be named later.
bool Replacement::create_unnamed(mode_t mode) {
  if (::access("/proc/self/fd", X_OK) != 0) return false;
  file_.fd = Descriptor(::open(aside_.parent_path().c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, mode));
  return static_cast<bool>(file_.fd);
}

void Replacement::create_named(mode_t mode) {
  while (!is_aside_) {
    Descriptor fd(::open(aside_.c_str(), O_CREAT | O_EXCL | O_RDWR | O_CLOEXEC, mode));
    if (!fd) {
      if (errno != EEXIST) throw_io_error(file_.name, "write");
      clear_aside();
      continue;
    }
    lock_exclusively(fd, file_.name);
    // Until it was locked, another writer could take it for litter.
    is_aside_ = is_file_at(fd, aside_);
    file_.fd = std::move(fd);
  }
}

void Replacement::name_aside() {
  lock_exclusively(file_.fd, file_.name);
  const std::string unnamed = "/proc/self/fd/" + std::to_string(file_.fd.get());
  while (::linkat(AT_FDCWD, unnamed.c_str(), AT_FDCWD, aside_.c_str(), AT_SYMLINK_FOLLOW) != 0) {
    if (errno != EEXIST) throw_io_error(file_.name, "write");
    clear_aside();
  }
  is_aside_ = true;
}

// Waits for a live writer to finish with the name, or removes the file of a dead one.
void Replacement::clear_aside() const {
  const Descriptor other(::open(aside_.c_str(), O_RDWR | O_NOFOLLOW | O_CLOEXEC));
  if (!other) {
    if (errno == ENOENT) return;
    throw_io_error(aside_.native(), "remove this leftover");
  }
  lock_exclusively(other, aside_.native());
  if (is_file_at(other, aside_) && ::unlink(aside_.c_str()) != 0) {
    throw_io_error(aside_.native(), "remove this leftover");
  }
}

void Replacement::copy_permissions() const {
  const char* old_path = destination_.path.c_str();
  const int fd = file_.fd.get();
  struct stat old {};
  if (::stat(old_path, &old) != 0) return;

  mode_t mode = old.st_mode & 0777;
  const bool same_group = ::fchown(fd, old.st_uid, old.st_gid) == 0 ||
                          ::fchown(fd, static_cast<uid_t>(-1), old.st_gid) == 0;
  // The old group's rights must not pass to another, which gets only what everyone had.
  if (!same_group) mode &= 0707 | (mode & 07) << 3;

  // With an access list, the group's bits are only a mask over its entries.
  constexpr const char* acl_name = "system.posix_acl_access";
  std::vector<char> acl(std::size_t{1} << 16);  // the largest attribute
  const ssize_t acl_size = ::getxattr(old_path, acl_name, acl.data(), acl.size());
  if (acl_size <= 0) {
    ::fremovexattr(fd, acl_name);  // one inherited from the directory
  } else if (::fsetxattr(fd, acl_name, acl.data(), static_cast<std::size_t>(acl_size), 0) != 0) {
    throw_io_error(file_.name, "keep its access list");
  }

  // File systems without permissions refuse; the file then stays as private as they allow.
  if (::fchmod(fd, mode) != 0 && errno != EPERM && errno != EOPNOTSUPP) {
    throw_io_error(file_.name, "keep its permissions");
  }
}

}  // namespace detail

void check_replaceable(const std::filesystem::path& path) {
  const auto require_writable = [&](const std::filesystem::path& what) {
    if (::faccessat(AT_FDCWD, what.c_str(), W_OK, AT_EACCESS) != 0) {
      detail::throw_io_error(path.native(), "write");
    }
  };
  struct stat status {};
  if (::stat(path.c_str(), &status) == 0) {
    if (!S_ISREG(status.st_mode)) {
      throw IoError(path.string() + ": will not replace a directory, pipe or device");
    }
    const auto old = detail::OpenFile::for_reading(path);
    std::array<std::byte, magic_bytes> magic{};
    const auto start = std::span(magic).first(std::min(old.size(), magic.size()));
    old.read(0, start);
    if (!start.empty() && !has_magic(start)) {
      throw IoError(path.string() + ": will not replace a file that is not a blockbloom filter");
    }
    if (old.is_mount_point_in(detail::Destination(path).directory)) {
      throw IoError(path.string() +
                    ": cannot replace a file that is a mount point, as one that is bind-mounted "
                    "into a container is; mount its directory instead");
    }
    require_writable(path);
  } else if (errno != ENOENT) {
    detail::throw_io_error(path.native(), "write");
  }
  require_writable(detail::Destination(path).path.parent_path());
}

}  // namespace blockbloom
