#include "core/host/machine.hpp"

#include <sched.h>
#include <sys/resource.h>

#include <algorithm>
#include <fstream>
#include <optional>

namespace ltemimo {
namespace {

namespace fs = std::filesystem;

/// The file's first word, or the one after `name`. Unset for "max", as for a file that is not there.
std::optional<double> number_in(const fs::path& path, const std::string& name = "") {
  std::ifstream file{path};
  for (std::string word; word != name && file >> word;) continue;
  double value = 0;
  return file >> value ? std::optional{value} : std::nullopt;
}

void tighten(GroupLimits& limits, const fs::path& group) {
  double quota_us = number_in(group / "cpu.cfs_quota_us").value_or(0);
  double period_us = number_in(group / "cpu.cfs_period_us").value_or(0);
  std::ifstream{group / "cpu.max"} >> quota_us >> period_us;
  if (quota_us > 0 && period_us > 0) limits.cores = std::min(limits.cores, quota_us / period_us);

  const auto leave = [&](const char* limit, const char* usage, const std::string& total) {
    const auto cached = [&](const char* list) { return number_in(group / "memory.stat", total + list).value_or(0); };
    const double used = number_in(group / usage).value_or(0) - cached("active_file") - cached("inactive_file");
    limits.free_bytes =
        std::clamp(number_in(group / limit).value_or(HUGE_VAL) - std::max(used, 0.0), 0.0, limits.free_bytes);
  };
  leave("memory.max", "memory.current", "");
  leave("memory.limit_in_bytes", "memory.usage_in_bytes", "total_");
}

}  // namespace

GroupLimits group_limits(const fs::path& root) {
  GroupLimits limits;
  std::ifstream memberships{root / "proc/self/cgroup"};
  // Such as "0::/system.slice/job", or in version 1 "4:cpu,cpuacct:/job".
  for (std::string number, controllers, path; std::getline(memberships, number, ':') &&
                                              std::getline(memberships, controllers, ':') &&
                                              std::getline(memberships, path);) {
    fs::path group = root / "sys/fs/cgroup" / controllers;
    for (const fs::path& name : fs::path{path}) tighten(limits, group /= name.relative_path());
  }
  return limits;
}

int allowed_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

int available_cores() {
  static const double quota = group_limits().cores;
  return static_cast<int>(std::clamp<double>(quota, 1, allowed_cores()));
}

double available_host_bytes() {
  rlimit address_space{RLIM_INFINITY, RLIM_INFINITY};
  getrlimit(RLIMIT_AS, &address_space);
  return std::min({static_cast<double>(address_space.rlim_cur), group_limits().free_bytes,
                   1024 * number_in("/proc/meminfo", "MemAvailable:").value_or(HUGE_VAL)});
}

}  // namespace ltemimo
