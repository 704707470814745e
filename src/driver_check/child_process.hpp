#pragma once

#include <sys/types.h>

#include <ltemimo/timing.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ltemimo::driver_check {

/// A process that writes lines to a pipe. Nothing here waits long for it, as one that hangs in a driver may never die.
class ChildProcess {
 public:
  /// The child gets the pipe as `descriptor`, and `variable`, which is `NAME=VALUE`, in its environment.
  ChildProcess(std::vector<std::string> command, std::string variable, int descriptor);
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills it if it still runs.
  ~ChildProcess();

  /// Nothing if the pipe closes or the time comes first.
  [[nodiscard]] std::optional<std::string> read_line(TimePoint until);

  /// How it ended, such as "status 0" or "signal 11 (Segmentation fault)"; nothing if the time comes first.
  std::optional<std::string> wait(TimePoint until);

 private:
  pid_t pid_ = 0;  // 0 once it has ended.
  int pipe_ = -1;
  std::string unread_;
};

}  // namespace ltemimo::driver_check
