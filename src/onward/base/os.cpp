#include "onward/base/os.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <filesystem>
#include <fstream>
#include <memory>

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

double resident_bytes() {
  double total_pages = 0, resident_pages = 0;
  std::ifstream("/proc/self/statm") >> total_pages >> resident_pages;
  return resident_pages * ::sysconf(_SC_PAGESIZE);
}

void advise_huge_pages(void* start, std::size_t bytes) {
  if (std::align(kHugePage, kHugePage, start, bytes) != nullptr) ::madvise(start, bytes, MADV_HUGEPAGE);
}

int open_unnamed(const std::string& folder) {
  return ::open(folder.c_str(), O_TMPFILE | O_WRONLY | O_CLOEXEC, 0666);
}

bool give_name(int descriptor, const std::string& path) {
  return ::linkat(AT_FDCWD, path_of(descriptor).c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) == 0;
}

std::string path_of(int descriptor) { return "/proc/self/fd/" + std::to_string(descriptor); }

bool names_a_descriptor(std::string_view path) {
  return path.starts_with("/dev/std") || path.starts_with("/dev/fd/") || path.starts_with("/proc/self/fd/");
}

FileStamp file_stamp(const std::string& path) {
  struct stat file{};
  if (::stat(path.c_str(), &file) != 0) return {};
  return {static_cast<std::int64_t>(file.st_ino), file.st_size, file.st_ctim.tv_sec, file.st_ctim.tv_nsec};
}

bool wait_for_signal(const sigset_t& signals, std::chrono::milliseconds time) {
  const timespec pause{time.count() / 1000, time.count() % 1000 * 1'000'000};
  return ::sigtimedwait(&signals, nullptr, &pause) >= 0;
}

}  // namespace onward::os
