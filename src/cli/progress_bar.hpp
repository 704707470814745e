#pragma once

#include <fmt/format.h>
#include <unistd.h>

#include <chrono>
#include <ltemimo/simulation.hpp>

namespace ltemimo::cli {

/// One line on standard error, if that is a terminal. It is wiped at the end.
class ProgressBar {
 public:
  ProgressBar() { draw("Dropping users and drawing their channels..."); }
  ProgressBar(const ProgressBar&) = delete;
  ProgressBar& operator=(const ProgressBar&) = delete;
  ~ProgressBar() { draw(""); }

  void show(const Progress& progress) {
    const Clock::time_point now = Clock::now();
    if (progress.done == 0) start_ = now;
    if (!on_terminal_ || progress.done == 0 || now < next_draw_) return;
    next_draw_ = now + std::chrono::milliseconds{100};
    const double share = static_cast<double>(progress.done) / static_cast<double>(progress.total);
    const double left_s = std::chrono::duration<double>{now - start_}.count() * (1 - share) / share;
    constexpr int width = 30;
    draw(fmt::format("[{:<{}}] {}/{} ms, {:.0f} s left", std::string(static_cast<std::size_t>(share * width), '#'),
                     width, progress.done, progress.total, left_s)
             .c_str());
  }

 private:
  using Clock = std::chrono::steady_clock;

  void draw(const char* line) const {
    if (on_terminal_) std::fprintf(stderr, "\r\033[K%s", line);
  }

  bool on_terminal_ = isatty(STDERR_FILENO) == 1;
  Clock::time_point start_;
  Clock::time_point next_draw_;
};

}  // namespace ltemimo::cli
