#pragma once

#include <atomic>
#include <csignal>

namespace ltemimo::cli {

/// The signal that has asked for a stop; 0 until one does.
inline std::atomic<int> stop_signal{0};

/// The first signal ends the run at its next step; a second one kills it.
inline void catch_stop_signals() {
  struct sigaction action {};
  action.sa_handler = [](int signal) { stop_signal = signal; };
  action.sa_flags = SA_RESETHAND | SA_RESTART;
  for (const int signal : {SIGINT, SIGTERM}) sigaction(signal, &action, nullptr);
}

}  // namespace ltemimo::cli
