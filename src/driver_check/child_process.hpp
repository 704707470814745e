#pragma once

#include <sys/types.h>

#include <ltemimo/timing.hpp>
#include <optional>
#include <string>
#include <vector>

namespace ltemimo::driver_check {

/// Nothing here waits long for it, as one that hangs in a driver may never die.
class ChildProcess {
 public:
  /// Each of `variables` is `NAME=VALUE`. With a `descriptor`, the child gets a pipe there, to write lines to. It has
  /// no input, and its output goes to the standard error. @throws InputError if it cannot be started.
  ChildProcess(std::vector<std::string> command, std::vector<std::string> variables,
               std::optional<int> descriptor = {});
  ChildProcess(const ChildProcess&) = delete;
  ChildProcess& operator=(const ChildProcess&) = delete;
  /// Kills it if it still runs.
  ~ChildProcess();

  /// Nothing if the pipe closes or the time comes first.
  [[nodiscard]] std::optional<std::string> read_line(TimePoint until);

  [[nodiscard]] bool has_closed_pipe() const { return closed_; }

  /// Whether it has the driver's compiler of PTX loaded, and has used the CPU since this was last asked.
  [[nodiscard]] bool is_compiling();

  /// How it ended, such as "status 0" or "signal 11 (Segmentation fault)"; nothing if the time comes first.
  std::optional<std::string> wait(TimePoint until);

 private:
  pid_t pid_ = 0;  // 0 once it has ended.
  int pipe_ = -1;
  bool closed_ = false;
  long cpu_ns_ = 0;
  std::string unread_;
};

}  // namespace ltemimo::driver_check
