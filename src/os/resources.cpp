#include "blockbloom/resources.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <system_error>
#include <thread>

#include "blockbloom/batch_prober.h"
#include "src/os/cgroup.h"
#include "src/os/file.h"

namespace blockbloom {
namespace {

std::uint64_t cpus_in_affinity_mask() {
  // The call fails unless the mask covers every possible CPU, and Linux allows 8,192.
  std::array<cpu_set_t, 8192 / CPU_SETSIZE> mask{};
  if (::sched_getaffinity(0, sizeof mask, mask.data()) != 0) {
    return std::thread::hardware_concurrency();
  }
  return static_cast<std::uint64_t>(CPU_COUNT_S(sizeof mask, mask.data()));
}

std::filesystem::path require_directory(const char* path, const std::string& name) {
  std::error_code error;
  if (std::filesystem::is_directory(path, error)) return path;
  detail::throw_io_error(name, "keep temporary files there", error ? error.value() : ENOTDIR);
}

}  // namespace

unsigned usable_cpus() {
  const std::uint64_t cpus =
      std::min(cpus_in_affinity_mask(), detail::cgroup_cpus().value_or(max_threads));
  return static_cast<unsigned>(std::clamp<std::uint64_t>(cpus, 1, max_threads));
}

std::uint64_t usable_memory() {
  std::uint64_t bytes = detail::cgroup_memory().value_or(UINT64_MAX);
  if (const long pages = ::sysconf(_SC_PHYS_PAGES); pages > 0) {
    bytes = std::min(bytes, static_cast<std::uint64_t>(pages * ::sysconf(_SC_PAGESIZE)));
  }
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    struct rlimit limit {};
    if (::getrlimit(resource, &limit) == 0) bytes = std::min<std::uint64_t>(bytes, limit.rlim_cur);
  }
  return bytes;
}

std::size_t default_working_memory() {
  // Enough for the hashes of 80 million numbers, and it leaves a program 192 MiB of a gibibyte.
  constexpr std::size_t most = std::size_t{832} << 20;
  return std::clamp<std::size_t>(usable_memory() / 4, min_builder_memory, most);
}

std::filesystem::path temporary_directory() {
  for (const char* variable : {"TMPDIR", "TMP", "TEMP", "TEMPDIR"}) {
    const char* value = ::secure_getenv(variable);
    if (value != nullptr && *value != '\0') {
      return require_directory(value, std::string(variable) + "=" + value);
    }
  }
  return require_directory("/tmp", "/tmp (TMPDIR is not set)");
}

}  // namespace blockbloom
