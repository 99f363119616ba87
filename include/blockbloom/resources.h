// What this process may really use, which in a container is less than the machine has. Each call
// asks the system anew, and reads a few small files to do so.
#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>

namespace blockbloom {

// The CPUs in the calling thread's affinity mask, or its cgroup's CPU quota rounded up, whichever
// is fewer: a good count for Threads. From 1 to max_threads.
[[nodiscard]] unsigned usable_cpus();

// The least of the machine's memory, the cgroup's limit, RLIMIT_AS and RLIMIT_DATA, in bytes. What
// is in use already is not subtracted.
[[nodiscard]] std::uint64_t usable_memory();

inline constexpr std::size_t min_builder_memory = std::size_t{16} << 20;

// What the library takes beside filters, unless told otherwise: a quarter of usable_memory(), from
// min_builder_memory to 832 MiB. The rest is left for the filters and for your own program.
[[nodiscard]] std::size_t default_working_memory();

// The first of $TMPDIR, $TMP, $TEMP and $TEMPDIR that is set and not empty, or else /tmp. Throws
// IoError, naming the variable, if that is no directory.
[[nodiscard]] std::filesystem::path temporary_directory();

}  // namespace blockbloom
