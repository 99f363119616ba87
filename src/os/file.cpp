#include "src/os/file.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <system_error>

#include "blockbloom/error.h"

namespace blockbloom::detail {
namespace {

struct stat status_of(const OpenFile& file) {
  struct stat status {};
  if (::fstat(file.fd.get(), &status) != 0) throw_io_error(file.name, "read");
  return status;
}

// Empty if /proc does not say. Device numbers would not do: a bind mount keeps its source's.
std::string mount_of(const Descriptor& fd) {
  std::ifstream fields("/proc/self/fdinfo/" + std::to_string(fd.get()));
  for (std::string line; std::getline(fields, line);) {
    if (line.starts_with("mnt_id:")) return line;
  }
  return {};
}

}  // namespace

void throw_io_error(const std::string& name, std::string_view action, int error) {
  throw IoError(name + ": cannot " + std::string(action) + ": " +
                std::generic_category().message(error));
}

void throw_changed(const std::string& name) {
  throw IoError(name +
                ": the file was changed while it was being read; open it again, and in future "
                "replace it by renaming a new file over it, as mv does and cp does not");
}

Descriptor::~Descriptor() {
  if (fd_ >= 0) ::close(fd_);
}

OpenFile OpenFile::for_reading(const std::filesystem::path& path) {
  // Without O_NONBLOCK, opening a named pipe would wait for a writer.
  OpenFile file{path.string(), Descriptor(::open(path.c_str(), O_RDONLY | O_NONBLOCK | O_CLOEXEC))};
  if (!file.fd) throw_io_error(file.name, "open");
  if (!S_ISREG(status_of(file).st_mode)) {
    throw IoError(file.name + ": a filter must be a regular file, not a directory, pipe or device");
  }
  return file;
}

OpenFile OpenFile::scratch_in(const std::filesystem::path& directory) {
  OpenFile file{"a temporary file in " + directory.string()};
  file.fd = Descriptor(::open(directory.c_str(), O_TMPFILE | O_EXCL | O_RDWR | O_CLOEXEC, 0600));
  if (file.fd) return file;

  // Network file systems have no O_TMPFILE.
  std::string name = directory / ".blockbloom-XXXXXX";
  file.fd = Descriptor(::mkostemp(name.data(), O_CLOEXEC));
  if (!file.fd || ::unlink(name.c_str()) != 0) throw_io_error(file.name, "create");
  return file;
}

OpenFile OpenFile::scratch_in_memory() {
  OpenFile file{"a temporary file in memory",
                Descriptor(::memfd_create("blockbloom", MFD_CLOEXEC))};
  if (!file.fd) throw_io_error(file.name, "create");
  return file;
}

std::uint64_t OpenFile::size() const {
  return static_cast<std::uint64_t>(status_of(*this).st_size);
}

FileVersion OpenFile::version() const {
  const struct stat status = status_of(*this);
  return {status.st_size, status.st_mtim.tv_sec, status.st_mtim.tv_nsec};
}

bool OpenFile::is_mount_point_in(const Descriptor& directory) const {
  const std::string own = mount_of(fd);
  const std::string around = mount_of(directory);
  return !own.empty() && !around.empty() && own != around;
}

void OpenFile::read(std::uint64_t offset, std::span<std::byte> into) const {
  for (std::size_t done = 0; done < into.size();) {
    const ssize_t count = ::pread(fd.get(), into.data() + done, into.size() - done,
                                  static_cast<off_t>(offset + done));
    if (count > 0) done += static_cast<std::size_t>(count);
    if (count == 0) throw_changed(name);
    if (count < 0 && errno != EINTR) throw_io_error(name, "read");
  }
}

void OpenFile::write(std::uint64_t offset, std::span<const std::byte> bytes) const {
  for (std::size_t done = 0; done < bytes.size();) {
    const ssize_t count = ::pwrite(fd.get(), bytes.data() + done, bytes.size() - done,
                                   static_cast<off_t>(offset + done));
    if (count > 0) done += static_cast<std::size_t>(count);
    if (count < 0 && errno != EINTR) throw_io_error(name, "write");
  }
}

}  // namespace blockbloom::detail
