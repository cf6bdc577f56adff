#include <gtest/gtest.h>

#include <atomic>
#include <filesystem>
#include <thread>

#include "onward/base/os.h"
#include "onward/base/team.h"
#include "support/scratch_folder.h"

namespace onward {
namespace {

TEST(Team, DoesEachShareOnceWhetherItsHelpersAreAwakeOrNot) {
  Team team;
  std::vector<int> done(9), expected(9);
  for (std::size_t round = 0; round < 2000; ++round) {
    const std::size_t count = 1 + round % done.size();
    if (round % 500 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(10));
    team.run(count, [&](std::size_t share) { ++done[share]; });
    for (std::size_t share = 0; share < count; ++share) ++expected[share];
  }
  EXPECT_EQ(done, expected);
}

TEST(Team, WakesASleepingHelper) {
  Team team;
  for (int round = 0; round < 2; ++round) {
    std::atomic<int> arrived = 0;
    std::vector<std::thread::id> threads(2);
    team.run(2, [&](std::size_t share) {
      threads[share] = std::this_thread::get_id();
      for (++arrived; arrived < 2;) std::this_thread::yield();
    });
    EXPECT_NE(threads[0], threads[1]);
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  }
}

TEST(CpuQuota, IsTheTightestOfAGroupAndThoseAboveIt) {
  const ScratchFolder root;
  for (const char* folder : {"proc/self", "sys/fs/cgroup/pod/job", "sys/fs/cgroup/cpu"})
    std::filesystem::create_directories(root.path(folder));
  root.write("proc/self/cgroup", "0::/pod/job\n");
  root.write("sys/fs/cgroup/pod/job/cpu.max", "max 100000\n");
  EXPECT_EQ(os::cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  EXPECT_EQ(os::cpu_quota(root.path()), 3);

  root.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/docker/abc\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(os::cpu_quota(root.path()), std::nullopt);
  root.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  EXPECT_EQ(os::cpu_quota(root.path()), 1);
}

}  // namespace
}  // namespace onward
