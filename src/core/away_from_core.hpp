#pragma once

#include <sched.h>

#include "core/thread_pool.hpp"

namespace ltemimo {

/// If the calling thread is on `core`, keeps it off there for as long as it lives, and then gives it back its affinity.
/// Elsewhere it makes no system call. -1 is no core.
class AwayFromCore {
 public:
  explicit AwayFromCore(int core)
      : moved_{core >= 0 && sched_getcpu() == core && sched_getaffinity(0, sizeof allowed_, &allowed_) == 0} {
    if (moved_) bar_from_core(0, core);
  }
  AwayFromCore(const AwayFromCore&) = delete;
  AwayFromCore& operator=(const AwayFromCore&) = delete;
  ~AwayFromCore() {
    if (moved_) sched_setaffinity(0, sizeof allowed_, &allowed_);
  }

 private:
  cpu_set_t allowed_{};
  bool moved_;
};

}  // namespace ltemimo
