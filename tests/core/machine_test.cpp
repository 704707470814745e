#include "core/host/machine.hpp"
#include "core/interrupts.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

GroupLimits limits_of(const std::map<std::string, std::string>& files) {
  Scratch scratch;
  for (const auto& [name, text] : files) {
    std::filesystem::create_directories((scratch.path() / name).parent_path());
    scratch.write(name, text);
  }
  return group_limits(scratch.path());
}

TEST(Machine, IsTheTightestOfTheGroupsAboveTheProcess) {
  const GroupLimits limits =
      limits_of({{"proc/self/cgroup", "0::/jobs/7\n"},
                 {"sys/fs/cgroup/jobs/cpu.max", "250000 100000\n"},
                 {"sys/fs/cgroup/jobs/7/cpu.max", "max 100000\n"},
                 {"sys/fs/cgroup/jobs/memory.max", "max\n"},
                 {"sys/fs/cgroup/jobs/7/memory.max", "1000\n"},
                 {"sys/fs/cgroup/jobs/7/memory.current", "700\n"},
                 {"sys/fs/cgroup/jobs/7/memory.stat", "anon 400\ninactive_file 200\nactive_file 100\n"}});
  EXPECT_EQ(std::pair(limits.cores, limits.free_bytes), std::pair(2.5, 600.0));
}

/// A container sees its own group at the root, under the host's name for it.
TEST(Machine, FollowsVersion1InAContainer) {
  const GroupLimits limits =
      limits_of({{"proc/self/cgroup", "5:memory:/docker/a:b\n4:cpu,cpuacct:/docker/a:b\n0::/\n"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "400000\n"},
                 {"sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n"},
                 {"sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n"},
                 {"sys/fs/cgroup/memory/memory.usage_in_bytes", "1500\n"},
                 {"sys/fs/cgroup/memory/memory.stat", "inactive_file 1\ntotal_inactive_file 500\n"}});
  EXPECT_EQ(std::pair(limits.cores, limits.free_bytes), std::pair(4.0, 4000.0));
}

TEST(Machine, HasNoLimitWithoutAQuota) {
  EXPECT_EQ(limits_of({{"proc/self/cgroup", "4:cpu:/\n"}, {"sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n"}}).cores,
            HUGE_VAL);
  EXPECT_EQ(limits_of({}).free_bytes, HUGE_VAL);
}

TEST(Machine, AHostsOwnThreadIsNotTakenForTheDrivers) {
  for (const char* name : {"cuda-EvtHandlr", "cuda00001400006"}) EXPECT_TRUE(is_driver_thread(name)) << name;
  for (const char* name : {"cuda", "cuda_worker", "cuda-sim", "cudafeed", "cuda_pipeline_0"})
    EXPECT_FALSE(is_driver_thread(name)) << name;
}

}  // namespace
}  // namespace ltemimo::testing
