// Limits from cgroups, read from made-up trees, and from this process's own settings.

#include <sched.h>

#include <fstream>

#include "src/os/cgroup.h"
#include "tests/file/support.h"

namespace blockbloom::test {
namespace {

class Cgroups : public InDirectory {
 protected:
  void put(const std::string& name, const std::string& text) const {
    fs::create_directories((directory / name).parent_path());
    std::ofstream(directory / name) << text << '\n';
  }

  void join(const std::string& groups, const std::string& mounts) const {
    put("proc/self/cgroup", groups);
    put("proc/self/mountinfo", "21 1 8:1 / / rw,relatime shared:1 - ext4 /dev/sda1 rw\n" + mounts);
  }

  [[nodiscard]] auto cpus() const { return detail::cgroup_cpus(directory); }
  [[nodiscard]] auto memory() const { return detail::cgroup_memory(directory); }

  const std::string unified = "30 21 0:26 / /sys/fs/cgroup rw shared:4 - cgroup2 cgroup2 rw";
};

TEST_F(Cgroups, Version2TakesTheTightestOfNestedGroups) {
  join("0::/pods/pod:1/app", unified);
  put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "max 100000");
  put("sys/fs/cgroup/pods/pod:1/app/memory.max", "max");
  put("sys/fs/cgroup/pods/sibling/memory.max", "1");
  EXPECT_EQ(cpus(), std::nullopt);
  EXPECT_EQ(memory(), std::nullopt);

  put("sys/fs/cgroup/pods/cpu.max", "250000 100000");
  put("sys/fs/cgroup/pods/pod:1/cpu.max", "400000 50000");
  put("sys/fs/cgroup/pods/memory.max", "8000000000");
  put("sys/fs/cgroup/pods/pod:1/memory.max", "5000000000");
  EXPECT_EQ(cpus(), 3U);
  EXPECT_EQ(memory(), 5'000'000'000U);

  put("sys/fs/cgroup/pods/pod:1/app/cpu.max", "5000 100000");
  put("sys/fs/cgroup/pods/pod:1/app/memory.high", "4096");
  EXPECT_EQ(cpus(), 1U);
  EXPECT_EQ(memory(), 4096U);
}

TEST_F(Cgroups, Version2InANamespaceHasItsLimitsAtTheTop) {
  join("0::/", unified);
  put("sys/fs/cgroup/cpu.max", "200000 100000");
  put("sys/fs/cgroup/memory.max", "536870912");
  EXPECT_EQ(cpus(), 2U);
  EXPECT_EQ(memory(), 536'870'912U);
}

TEST_F(Cgroups, Version1HasAHierarchyForEachController) {
  join("5:cpuset:/other\n4:cpu,cpuacct:/a/b\n3:memory:/m\n0::/",
       "31 21 0:27 / /cg/cpuset rw - cgroup cgroup rw,cpuset\n"
       "32 21 0:28 / /cg/cpu\\040time rw - cgroup cgroup rw,cpu,cpuacct\n"
       "33 21 0:29 / /cg/memory rw - cgroup cgroup rw,memory\n" +
           unified);
  for (const std::string group : {"cg/cpu time/a", "cg/cpu time/a/b", "cg/cpuset/a"}) {
    put(group + "/cpu.cfs_period_us", "100000");
    put(group + "/cpu.cfs_quota_us", "-1");
  }
  put("cg/cpuset/a/cpu.cfs_quota_us", "100000");
  EXPECT_EQ(cpus(), std::nullopt);
  put("cg/cpu time/a/cpu.cfs_quota_us", "400000");
  EXPECT_EQ(cpus(), 4U);

  put("cg/memory/memory.limit_in_bytes", "9223372036854771712");
  put("cg/memory/m/memory.limit_in_bytes", "268435456");
  EXPECT_EQ(memory(), 268'435'456U);
}

TEST_F(Cgroups, AContainerMountsOnlyItsOwnSubtree) {
  join("3:memory:/docker/abc/job",
       "33 21 0:29 /docker/ab /cg/elsewhere ro - cgroup cgroup rw,memory\n"
       "34 21 0:29 /docker/abc /cg/memory ro master:9 - cgroup cgroup rw,memory");
  put("cg/elsewhere/memory.limit_in_bytes", "1");
  put("cg/memory/memory.limit_in_bytes", "3000");
  EXPECT_EQ(memory(), 3000U);
  put("cg/memory/job/memory.limit_in_bytes", "2000");
  EXPECT_EQ(memory(), 2000U);
}

TEST_F(Cgroups, WhatCannotBeReadIsNoLimit) {
  EXPECT_EQ(memory(), std::nullopt);
  join("\nnonsense\n0::/a", "cut short\n\n" + unified);
  for (const char* text : {"", "100000", "100000 0", "many 100000"}) {
    put("sys/fs/cgroup/a/cpu.max", text);
    EXPECT_EQ(cpus(), std::nullopt) << text;
  }
  // The group lies outside the namespace, so the limits at the top are not its own.
  join("0::/../outside", unified);
  put("sys/fs/cgroup/memory.max", "1");
  EXPECT_EQ(memory(), std::nullopt);
}

TEST(Resources, CpusFollowTheAffinityMask) {
  cpu_set_t all;
  ASSERT_EQ(sched_getaffinity(0, sizeof all, &all), 0);
  cpu_set_t one{};
  CPU_SET(static_cast<std::size_t>(sched_getcpu()), &one);
  ASSERT_EQ(sched_setaffinity(0, sizeof one, &one), 0);
  EXPECT_EQ(usable_cpus(), 1U);
  ASSERT_EQ(sched_setaffinity(0, sizeof all, &all), 0);
  EXPECT_EQ(usable_cpus(), std::min(static_cast<std::uint64_t>(CPU_COUNT(&all)),
                                    detail::cgroup_cpus().value_or(max_threads)));
}

}  // namespace
}  // namespace blockbloom::test
