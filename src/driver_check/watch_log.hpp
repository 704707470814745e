#pragma once

// From what cuda/watcher writes in each process of a program, to one sample of that program. A log has these lines,
// with times in ns:
//
//     calls COUNT SUM SUM_OF_LOGS LAST_ERROR NAME         Of the times since the last such line, like the next
//     kernels COUNT SUM SUM_OF_LOGS THREADS NAME
//     call ID START END NAME                              One that enqueues, or may wait for the GPU
//     kernel ID START END DEVICE STREAM                   With the ID of the call that enqueued it, like the next
//     copy ID START END DEVICE STREAM
//     error WORDS

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

class WatchedRun {
 public:
  /// A last line that was cut short is left out. @throws DeviceError if CUPTI failed.
  void add_process(std::string_view log);

  /// Its tables, failures, and the figures of its streams. Empty if it made no call.
  /// @throws InputError if it has more kinds of kernel than a recording takes.
  [[nodiscard]] Recording sample() const;

 private:
  struct Total {
    double count = 0;
    double ns = 0;
    double log_ns = 0;
    double threads = 0;

    void add(double one_ns);
    void operator+=(const Total& other);
    [[nodiscard]] double typical_us() const;
  };
  class Timeline;

  std::map<std::string, Total> calls_;
  std::map<std::string, Total> own_costs_;  // Of the calls that may wait for the GPU.
  std::map<std::string, Total> kernels_;
  std::map<std::string, std::string> failures_;
  Total start_delays_;
  double kernel_ns_ = 0;
  double busy_ns_ = 0;  // While any kernel of a process ran.
};

}  // namespace ltemimo::driver_check
