#pragma once

// The machine, as far as this process may use it.

#include <cmath>
#include <filesystem>

namespace ltemimo {

/// The tightest of the process's control group and those above it, in cgroup version 1 or 2.
struct GroupLimits {
  double cores = HUGE_VAL;       ///< Its quota of CPU time.
  double free_bytes = HUGE_VAL;  ///< Its limit less what is in use, apart from the files' cache.
};

/// `root` holds proc/ and sys/.
[[nodiscard]] GroupLimits group_limits(const std::filesystem::path& root = "/");

/// Those that it may run on.
[[nodiscard]] int allowed_cores();
/// How many of them it may keep busy. Threads that spin beyond a quota would stall all the others.
[[nodiscard]] int available_cores();

/// The least of what is free, what its control group leaves, and its limit of address space.
[[nodiscard]] double available_host_bytes();

}  // namespace ltemimo
