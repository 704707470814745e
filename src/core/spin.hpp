#pragma once

#include <chrono>
#include <thread>

namespace ltemimo {

/// Waits without sleeping until `done()`, or for about `limit`. It offers its core to other threads as it goes, but
/// seldom, since in a sandbox that system call takes longer than what is being waited for.
template <class Done>
void spin_until(const Done& done, std::chrono::microseconds limit) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::microseconds between_yields{50};
  const Clock::time_point start = Clock::now();
  for (Clock::time_point now = start, yielded = start; now - start < limit; now = Clock::now()) {
    // Unlike a pause, reading the clock slows the other thread of a shared core.
    constexpr int pauses = 16;
    for (int pause = 0; pause < pauses; ++pause) {
      if (done()) return;
#ifdef __x86_64__
      __builtin_ia32_pause();
#endif
    }
    if (now - yielded < between_yields) continue;
    std::this_thread::yield();
    yielded = now;
  }
}

}  // namespace ltemimo
