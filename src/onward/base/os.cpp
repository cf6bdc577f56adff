#include "onward/base/os.h"

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>

namespace onward::os {
namespace {

namespace fs = std::filesystem;

// Not above 0 if the group has no limit, which version 2 writes as "max" and version 1 as -1.
double quota_of(const fs::path& group) {
  double quota = 0, period = 0;
  if (std::ifstream(group / "cpu.max") >> quota >> period) return quota / period;
  if (std::ifstream(group / "cpu.cfs_quota_us") >> quota &&
      std::ifstream(group / "cpu.cfs_period_us") >> period)
    return quota / period;
  return 0;
}

}  // namespace

std::optional<std::size_t> cpu_quota(const std::string& root) {
  std::optional<std::size_t> least;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is NUMBER:CONTROLLERS:PATH, with no controllers in version 2.
  for (std::string number, controllers, path; std::getline(groups, number, ':') &&
                                              std::getline(groups, controllers, ':') &&
                                              std::getline(groups, path);) {
    if (!controllers.empty() && (',' + controllers + ',').find(",cpu,") == std::string::npos) continue;
    const fs::path mount = root + "/sys/fs/cgroup/" + (controllers.empty() ? "" : "cpu");
    // The groups above limit it too, and a container may see its own at the top.
    for (fs::path group = fs::path(path).relative_path();; group = group.parent_path()) {
      if (const double cores = quota_of(mount / group); cores > 0 && cores < 1e6)
        least = std::min<std::size_t>(least.value_or(SIZE_MAX), std::ceil(cores));
      if (group.empty()) break;
    }
  }
  return least;
}

}  // namespace onward::os
