#pragma once

#include <algorithm>
#include <ltemimo/scenario.hpp>

#include "core/units.hpp"

namespace ltemimo {

/// One user's open-loop uplink power: P = min(P_CMAX, 10 log10(M) + P0 + alpha PL) over its M PRBs together,
/// TS 36.213 §5.1.1.1. PL is the downlink coupling loss.
class PowerControl {
 public:
  PowerControl(const Scenario& scenario, double coupling_loss_db)
      : max_mw_{static_cast<float>(to_linear(scenario.users.power_dbm))},
        wanted_prb_mw_{
            static_cast<float>(to_linear(scenario.uplink.p0_dbm + scenario.uplink.alpha * coupling_loss_db))} {}

  [[nodiscard]] float max_mw() const { return max_mw_; }
  [[nodiscard]] float prb_mw(int prbs) const { return std::min(wanted_prb_mw_, max_mw_ / static_cast<float>(prbs)); }

 private:
  float max_mw_;
  float wanted_prb_mw_;
};

}  // namespace ltemimo
