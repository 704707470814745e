#pragma once

#include <algorithm>
#include <ltemimo/radio.hpp>

#include "core/archive.hpp"

namespace ltemimo {

/// When a driver has switched cells on or off. Cells go by their public numbers.
class CellSwitches {
 public:
  /// In order of time.
  void note(int cell, Tti now) { ttis_[cell].push_back(now); }

  /// The share of those TTIs in which the cell was on. It is `on` after its latest switch.
  [[nodiscard]] double on_fraction(int cell, bool on, Tti from, Tti to) const {
    const auto own = ttis_.find(cell);
    if (own == ttis_.end() || from == to) return on ? 1 : 0;
    Tti on_ttis = 0;
    Tti end = to;
    for (auto switched = own->second.rbegin(); switched != own->second.rend(); ++switched, on = !on) {
      const Tti start = std::clamp(*switched, from, to);
      on_ttis += on ? end - start : 0;
      end = start;
    }
    return static_cast<double>(on_ttis + (on ? end - from : 0)) / static_cast<double>(to - from);
  }

  void transfer(Archive& archive) { archive(ttis_); }

 private:
  std::map<int, std::vector<Tti>> ttis_;
};

}  // namespace ltemimo
