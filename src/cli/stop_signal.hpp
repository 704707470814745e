#pragma once

#include <atomic>
#include <chrono>
#include <csignal>

namespace ltemimo::cli {

/// The signal that has asked for a stop; 0 until one does.
inline std::atomic<int> stop_signal{0};

/// The first signal ends the run at its next step, and a later one kills it. One that follows within half a second
/// does not count, since `timeout` sends each twice: to the process and to its group.
inline void catch_stop_signals() {
  using Clock = std::chrono::steady_clock;
  static std::atomic<Clock::time_point> first_at{Clock::time_point::max()};
  struct sigaction action {};
  action.sa_handler = [](int signal) {
    stop_signal = signal;
    auto first = Clock::time_point::max();
    if (first_at.compare_exchange_strong(first, Clock::now()) || Clock::now() - first < std::chrono::milliseconds{500})
      return;
    std::signal(signal, SIG_DFL);
    std::raise(signal);
  };
  action.sa_flags = SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace ltemimo::cli
