#pragma once

#include <algorithm>
#include <ltemimo/scenario.hpp>

#include "core/units.hpp"

namespace ltemimo {

/// One user's uplink power: P = min(P_CMAX, 10 log10(M) + P0 + alpha PL + f) over its M PRBs together,
/// TS 36.213 §5.1.1.1. PL is the downlink coupling loss, and f the sum of the closed loop's commands.
class PowerControl {
 public:
  PowerControl(const Scenario& scenario, double coupling_loss_db)
      : max_mw_{static_cast<float>(to_linear(scenario.users.power_dbm))},
        wanted_prb_mw_{
            static_cast<float>(to_linear(scenario.uplink.p0_dbm + scenario.uplink.alpha * coupling_loss_db))},
        alpha_{scenario.uplink.alpha},
        loss_db_{coupling_loss_db} {}

  void follow(double coupling_loss_db) {
    wanted_prb_mw_ *= static_cast<float>(to_linear(alpha_ * (coupling_loss_db - loss_db_)));
    loss_db_ = coupling_loss_db;
  }

  [[nodiscard]] float max_mw() const { return max_mw_; }
  [[nodiscard]] float prb_mw(int prbs) const { return std::min(wanted_prb_mw_, max_mw_ / static_cast<float>(prbs)); }

  /// Takes in a transmission's SINR. It is kept for 1 mW, so that commands still under way are not given twice.
  void observe(float sinr_linear, float prb_mw) {
    constexpr double filter_weight = 0.1;
    const double db = to_db(sinr_linear / prb_mw);
    sinr_db_at_1_mw_ = std::lerp(sinr_db_at_1_mw_.value_or(db), db, filter_weight);
  }

  /// The command that goes with a grant: -1, 0, 1 or 3 dB. A user at full power ignores those that raise it.
  void command(double target_sinr_db, int prbs) {
    if (!sinr_db_at_1_mw_) return;
    const double shortfall_db = target_sinr_db - *sinr_db_at_1_mw_ - to_db(wanted_prb_mw_);
    const int step_db = shortfall_db > 2.5 ? 3 : shortfall_db > 0.5 ? 1 : shortfall_db < -0.5 ? -1 : 0;
    if (step_db < 0 || wanted_prb_mw_ * static_cast<float>(prbs) < max_mw_)
      wanted_prb_mw_ *= static_cast<float>(to_linear(step_db));
  }

 private:
  float max_mw_;
  float wanted_prb_mw_;
  double alpha_;
  double loss_db_;
  std::optional<double> sinr_db_at_1_mw_;
};

}  // namespace ltemimo
