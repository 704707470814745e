#pragma once

#include <algorithm>
#include <optional>
#include <vector>

#include "core/lanes.hpp"
#include "core/units.hpp"

namespace ltemimo {

/// The link's quality as radio link monitoring sees it, TS 36.133 §7.6.2.1: the mean SINR over the last 200 ms is held
/// against Qout, and that over the last 100 ms against Qin.
class RadioLinkMonitor {
 public:
  static constexpr int out_of_sync_ms = 200;
  static constexpr int in_sync_ms = 100;

  /// Each sample stands for `sample_ms`.
  explicit RadioLinkMonitor(int sample_ms)
      : sample_ms_{sample_ms}, newest_first_(divide_up(out_of_sync_ms, sample_ms)) {}

  void add(double sinr_linear) {
    std::shift_right(newest_first_.begin(), newest_first_.end(), 1);
    newest_first_.front() = static_cast<float>(sinr_linear);
    heard_ms_ = std::min(heard_ms_ + sample_ms_, out_of_sync_ms);
  }
  /// For a new cell.
  void restart() { heard_ms_ = 0; }

  /// Unset until the cell has been heard for that long.
  [[nodiscard]] std::optional<double> mean_db(int window_ms) const {
    if (heard_ms_ < window_ms) return std::nullopt;
    double sum = 0;
    for (int i = 0; i * sample_ms_ < window_ms; ++i)
      sum += double{newest_first_[i]} * std::min(sample_ms_, window_ms - i * sample_ms_);
    return to_db(sum / window_ms);
  }

 private:
  int sample_ms_;
  int heard_ms_ = 0;
  std::vector<float> newest_first_;
};

}  // namespace ltemimo
