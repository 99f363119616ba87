#include "tools/cli/input/file_stream.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <system_error>
#include <tuple>

#include "tools/cli/input/input_error.h"

namespace blockbloom::cli {
namespace {

std::string name_of(const std::string& path) { return path == "-" ? "standard input" : path; }

[[noreturn]] void cannot_read(const std::string& name, int error) {
  throw IoError("cannot read " + name + ": " + std::generic_category().message(error));
}

int open_for_reading(const std::string& path) {
  const int descriptor = path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                     : open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) cannot_read(name_of(path), errno);
  return descriptor;
}

struct stat status_of(const std::string& path) {
  struct stat status {};
  if ((path == "-" ? fstat(STDIN_FILENO, &status) : stat(path.c_str(), &status)) != 0) {
    cannot_read(name_of(path), errno);
  }
  return status;
}

}  // namespace

bool are_one_stream(const std::string& first, const std::string& second) {
  const struct stat a = status_of(first);
  const struct stat b = status_of(second);
  return (first == "-" && second == "-") || (!S_ISREG(a.st_mode) && !S_ISDIR(a.st_mode) &&
                                             a.st_dev == b.st_dev && a.st_ino == b.st_ino);
}

std::optional<std::uint64_t> regular_file_size(const std::string& path) {
  const struct stat status = status_of(path);
  if (S_ISDIR(status.st_mode)) cannot_read(name_of(path), EISDIR);
  if (!S_ISREG(status.st_mode)) return std::nullopt;
  const off_t origin = path == "-" ? lseek(STDIN_FILENO, 0, SEEK_CUR) : 0;
  return std::max<off_t>(status.st_size - origin, 0);
}

FileStream::FileStream(const std::string& path)
    : Stream(name_of(path)), descriptor_(open_for_reading(path)) {
  // Of the open file, since the path may name another by now.
  struct stat status {};
  const int error = fstat(descriptor_, &status) != 0 ? errno : S_ISDIR(status.st_mode) ? EISDIR : 0;
  if (error != 0) {
    close(descriptor_);
    cannot_read(name(), error);
  }
  // Files under /proc have bytes but no size.
  if (const off_t origin = lseek(descriptor_, 0, SEEK_CUR);
      S_ISREG(status.st_mode) && origin >= 0 && status.st_size > origin) {
    origin_ = static_cast<std::uint64_t>(origin);
    size_ = static_cast<std::uint64_t>(status.st_size - origin);
    modified_ = status.st_mtim;
    ends_ = read_ends();
  }
#ifdef F_SETPIPE_SZ
  // With the default 64 KiB, writer and reader keep waking each other. Failure only costs speed.
  if (!size_) fcntl(descriptor_, F_SETPIPE_SZ, 1 << 20);
#endif
}

FileStream::~FileStream() { close(descriptor_); }

std::optional<std::uint64_t> FileStream::bytes_left() const {
  if (!size_) return std::nullopt;
  return *size_ - fetched_ + ahead().size();
}

std::size_t FileStream::read_at(std::uint64_t distance, std::span<char> out) {
  return read_regular(fetched_ - ahead().size() + distance, out);
}

std::uint64_t FileStream::bytes_read() const {
  // The bytes that were looked ahead at may have been read twice.
  return std::min(bytes_read_.load(), size_.value_or(UINT64_MAX));
}

std::string FileStream::read_ends() {
  const std::size_t size = std::min<std::uint64_t>(*size_, 4096);
  std::string ends(2 * size, '\0');
  // A short read leaves zeros, and is reported when those bytes are really needed.
  std::ignore = pread(descriptor_, ends.data(), size, static_cast<off_t>(origin_));
  std::ignore = pread(descriptor_, &ends[size], size, static_cast<off_t>(origin_ + *size_ - size));
  return ends;
}

void FileStream::check_unchanged() {
  struct stat status {};
  if (!size_) return;
  if (fstat(descriptor_, &status) != 0) cannot_read(name(), errno);
  const bool has_grown = static_cast<std::uint64_t>(status.st_size) > origin_ + *size_;
  const bool was_written =
      status.st_mtim.tv_sec != modified_.tv_sec || status.st_mtim.tv_nsec != modified_.tv_nsec;
  if ((was_written && !has_grown) || read_ends() != ends_) {
    throw InputError(name(), "it was written over while it was being read; run this again");
  }
}

// Waits only briefly, so that cancel() is noticed.
bool FileStream::is_ready_soon() const {
  pollfd request{.fd = descriptor_, .events = POLLIN, .revents = 0};
  const int ready = poll(&request, 1, /*milliseconds=*/100);
  if (ready < 0 && errno != EINTR) cannot_read(name(), errno);
  return ready > 0;
}

std::size_t FileStream::fetch(std::span<char> out) {
  if (size_) {
    const std::size_t count = read_regular(fetched_, out);
    fetched_ += count;
    return count;
  }
  while (!cancelled_) {
    if (!is_ready_soon()) continue;
    const ssize_t count = ::read(descriptor_, out.data(), out.size());
    if (count >= 0) {
      bytes_read_ += static_cast<std::uint64_t>(count);
      return static_cast<std::size_t>(count);
    }
    if (errno != EINTR && errno != EAGAIN) cannot_read(name(), errno);
  }
  cannot_read(name(), ECANCELED);
}

// Copying into a buffer that stays in cache takes as long as mapping the file does (80 ms a GB on
// two cores), and neither swells the resident set nor crashes if the file shrinks.
std::size_t FileStream::read_regular(std::uint64_t position, std::span<char> out) {
  const std::size_t wanted =
      std::min<std::uint64_t>(out.size(), *size_ - std::min(position, *size_));
  for (std::size_t done = 0; done < wanted;) {
    const ssize_t count = pread(descriptor_, out.data() + done, wanted - done,
                                static_cast<off_t>(origin_ + position + done));
    if (count == 0) throw InputError(name(), "it shrank while it was being read");
    if (count < 0 && errno != EINTR) cannot_read(name(), errno);
    if (count > 0) done += static_cast<std::size_t>(count);
  }
  bytes_read_ += wanted;
  return wanted;
}

}  // namespace blockbloom::cli
