// The limits that Linux's control groups, of version 1 or 2, put on this process.
#pragma once

#include <cstdint>
#include <filesystem>
#include <optional>

namespace blockbloom::detail {

// Each is the tightest limit of the process's group and of the groups above it, or nothing if none
// has one that can be read. `root` is where /proc and the mount points lie; tests make their own.

// The CPU quota, rounded up to whole CPUs.
std::optional<std::uint64_t> cgroup_cpus(const std::filesystem::path& root = "/");
// In bytes. A limit at which the group is only throttled counts too.
std::optional<std::uint64_t> cgroup_memory(const std::filesystem::path& root = "/");

}  // namespace blockbloom::detail
