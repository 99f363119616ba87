// The lock is on one byte of the file's directory, chosen by the file's name. A lock on the file
// itself would not outlast a rename or serve a file that does not exist yet, and a lock file would
// be litter. A directory takes only shared locks, so a writer takes one and then looks for others.

#include <fcntl.h>

#include <chrono>
#include <thread>

#include "blockbloom/file.h"
#include "src/file/replacement.h"

namespace blockbloom {

WriterLock::WriterLock(const std::filesystem::path& path, const std::function<void()>& on_wait) {
  detail::Destination destination(path);
  const auto control = [&](int command, short type) {
    struct flock lock {};
    lock.l_type = type;
    lock.l_whence = SEEK_SET;
    lock.l_start = static_cast<off_t>(destination.name_hash >> 2);
    lock.l_len = 1;
    if (::fcntl(destination.directory.get(), command, &lock) != 0) {
      detail::throw_io_error(path.native(), "lock");
    }
    return lock.l_type;
  };

  for (bool first = true;; first = false) {
    control(F_OFD_SETLK, F_RDLCK);
    if (control(F_OFD_GETLK, F_WRLCK) == F_UNLCK) break;
    control(F_OFD_SETLK, F_UNLCK);
    if (first && on_wait) on_wait();
    // Two that came together both stood back: the pause varies, so that they do not meet again.
    const auto now = std::chrono::steady_clock::now().time_since_epoch().count();
    std::this_thread::sleep_for(std::chrono::microseconds(Hasher()(now).value % 10'000));
  }
  directory_ = destination.directory.release();
}

WriterLock::~WriterLock() { const detail::Descriptor closing_unlocks(directory_); }

}  // namespace blockbloom
