#pragma once

#include <algorithm>
#include <ltemimo/scenario.hpp>

#include "core/portable_math.hpp"
#include "core/units.hpp"
#include "lte/carrier.hpp"

namespace ltemimo {

/// One user's uplink power: P = min(P_CMAX, 10 log10(M) + P0 + alpha PL + f) over its M PRBs together,
/// TS 36.213 §5.1.1.1. PL is the downlink coupling loss, and f the sum of the closed loop's commands.
/// P_CMAX is the user's power less the whole reduction that TS 36.101 Table 6.2.3-1 allows, and P is at least the -40
/// dBm of its §6.3.2.
class PowerControl {
 public:
  PowerControl() = default;
  PowerControl(const Scenario& scenario, Decibel coupling_loss)
      : max_mw_{static_cast<float>(Dbm{scenario.users.power_dbm}.mw())},
        wanted_prb_mw_{static_cast<float>(
            std::min((Dbm{scenario.uplink.p0_dbm} + scenario.uplink.alpha * coupling_loss).mw(), 1e30))},
        open_loop_mw_{wanted_prb_mw_},
        narrow_prbs_{narrow_prbs(make_carrier(scenario.carrier.bandwidth_mhz).prbs)} {}

  /// Takes the coupling loss of a `fresh` one, and keeps the closed loop's commands.
  LTEMIMO_HOST_DEVICE void follow(const PowerControl& fresh) {
    wanted_prb_mw_ *= fresh.open_loop_mw_ / open_loop_mw_;
    open_loop_mw_ = fresh.open_loop_mw_;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE float max_mw() const { return max_mw_; }
  /// `modulation` is as `modulation_index`. Sounding counts as QPSK.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float prb_mw(int prbs, int modulation = 0) const {
    constexpr float least_mw = 1e-4F;
    const float each = 1 / static_cast<float>(prbs);
    return at_most(at_least(wanted_prb_mw_, least_mw * each), reduced_mw(prbs, modulation) * each);
  }
  /// That times `factor`, as far as P_CMAX allows.
  [[nodiscard]] LTEMIMO_HOST_DEVICE float prb_mw(int prbs, int modulation, float factor) const {
    return at_most(prb_mw(prbs, modulation) * factor, reduced_mw(prbs, modulation) * (1 / static_cast<float>(prbs)));
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE bool is_limited(int prbs, int modulation) const {
    return wanted_prb_mw_ * static_cast<float>(prbs) >= reduced_mw(prbs, modulation);
  }

  /// Takes in a transmission's SINR. It is kept for 1 mW, so that commands still under way are not given twice.
  LTEMIMO_HOST_DEVICE void observe(float sinr_linear, float prb_mw) {
    constexpr float filter_weight = 0.1F;
    const float db = portable_log2(sinr_linear / prb_mw) / log2_per_db;
    sinr_db_at_1_mw_ = has_heard_ ? std::lerp(sinr_db_at_1_mw_, db, filter_weight) : db;
    has_heard_ = true;
  }

  /// The command that goes with a grant: -1, 0, 1 or 3 dB. A user at full power ignores those that raise it, and one at
  /// the least those that lower it.
  LTEMIMO_HOST_DEVICE void command(Decibel target_sinr, int prbs) {
    if (!has_heard_) return;
    const double shortfall_db = target_sinr.db - sinr_db_at_1_mw_ - portable_log2(wanted_prb_mw_) / log2_per_db;
    const int step_db = shortfall_db > 2.5 ? 3 : shortfall_db > 0.5 ? 1 : shortfall_db < -0.5 ? -1 : 0;
    if (step_db < 0 ? prb_mw(prbs) <= wanted_prb_mw_ : !is_limited(prbs, 0))
      wanted_prb_mw_ *= portable_exp2(static_cast<float>(step_db) * log2_per_db);
  }

 private:
  /// Up to so many PRBs, the reduction is 1 dB less.
  static constexpr int narrow_prbs(int carrier_prbs) {
    return carrier_prbs == 6    ? 5
           : carrier_prbs == 15 ? 4
           : carrier_prbs == 25 ? 8
           : carrier_prbs == 50 ? 12
           : carrier_prbs == 75 ? 16
                                : 18;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE float reduced_mw(int prbs, int modulation) const {
    const int mpr_db = modulation + (prbs > narrow_prbs_ ? 1 : 0);
    constexpr float one_db = 0.79432823F;
    return max_mw_ * ((mpr_db & 1) != 0 ? one_db : 1) * (mpr_db >= 2 ? one_db * one_db : 1);
  }

  float max_mw_ = 0;
  float wanted_prb_mw_ = 0;
  float open_loop_mw_ = 0;  // The same without f.
  int narrow_prbs_ = 0;
  float sinr_db_at_1_mw_ = 0;
  bool has_heard_ = false;
};

}  // namespace ltemimo
