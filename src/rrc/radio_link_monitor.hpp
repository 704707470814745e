#pragma once

#include <algorithm>
#include <optional>
#include <span>

#include "core/contracts.hpp"
#include "core/lanes.hpp"
#include "core/units.hpp"

namespace ltemimo {

/// A view of one link's quality as radio link monitoring sees it, TS 36.133 §7.6.2.1: the mean SINR over the last 200
/// ms is held against Qout, and that over the last 100 ms against Qin.
class RadioLinkMonitor {
 public:
  static constexpr int out_of_sync_ms = 200;
  static constexpr int in_sync_ms = 100;

  /// How many it keeps, if each stands for `sample_ms`.
  [[nodiscard]] static int samples(int sample_ms) { return divide_up(out_of_sync_ms, sample_ms); }

  /// The last two are its state. `heard_ms` starts at 0.
  RadioLinkMonitor(int sample_ms, std::span<float> newest_first, int& heard_ms)
      : sample_ms_{sample_ms}, newest_first_{newest_first}, heard_ms_{heard_ms} {
    LTEMIMO_EXPECT(std::ssize(newest_first) == samples(sample_ms));
  }

  void add(double sinr_linear) {
    std::shift_right(newest_first_.begin(), newest_first_.end(), 1);
    newest_first_.front() = static_cast<float>(sinr_linear);
    heard_ms_ = std::min(heard_ms_ + sample_ms_, out_of_sync_ms);
  }
  /// For a new cell.
  void restart() { heard_ms_ = 0; }

  /// Unset until the cell has been heard for that long.
  [[nodiscard]] std::optional<Decibel> mean(int window_ms) const {
    if (heard_ms_ < window_ms) return std::nullopt;
    double sum = 0;
    for (int i = 0; i * sample_ms_ < window_ms; ++i)
      sum += double{newest_first_[i]} * std::min(sample_ms_, window_ms - i * sample_ms_);
    return Decibel::of(sum / window_ms);
  }

 private:
  int sample_ms_;
  std::span<float> newest_first_;
  int& heard_ms_;
};

}  // namespace ltemimo
