#pragma once

#include "phy/scene.hpp"
#include "rrc/measurements.hpp"
#include "rrc/radio_link_monitor.hpp"

namespace ltemimo {

/// One user's timers.
struct Connection {
  std::optional<Tti> t310_since;
  Tti connected_at = 0;
  Tti handed_over_at = 0;
  CellId last_cell;  ///< That it was handed over from.
  int monitored_ms = 0;
};

/// The state of every user's `Handover`.
struct RrcState {
  RrcState(const Scenario& scenario, const Dimensions& size)
      : connections{size.users},
        measurements{size.users, size.neighbours},
        link_quality{size.users, RadioLinkMonitor::samples(scenario.mobility.update_ms)} {}

  IdArray<UeId, Connection> connections;
  IdTable<UeId, RsrpMeasurement> measurements;  ///< [slot]
  IdTable<UeId, float> link_quality;
};

/// What one cell has lately sent, as a share of its full power.
struct CellActivity {
  double all = 1;
  double blank = 1;  ///< In a blank subframe.
};

/// A view of one user that decides when it leaves its cell: by event A3, or when T310 runs out (TS 36.331 §5.3.11).
/// Different users' may run side by side.
class Handover {
 public:
  /// The scene's channel must change.
  Handover(const Scene& scene, RrcState& state, UeId user);

  /// At every update, before the scene's own.
  [[nodiscard]] std::optional<CellChange> decide(Tti now, const IdArray<CellId, CellActivity>& activity);

  [[nodiscard]] static int interruption_ms(const HandoverSettings& settings, const CellChange& change) {
    return change.cause == CellChangeCause::handover ? settings.interruption_ms : settings.reestablishment_ms;
  }

 private:
  [[nodiscard]] double link_quality(const IdArray<CellId, CellActivity>& activity) const;
  CellChange leave(Tti now, CellId to, CellChangeCause cause);

  const RadioEnvironment& environment_;
  const HandoverSettings& settings_;
  UeId user_;
  CellId serving_;
  int prbs_;
  HeardCells heard_;
  Connection& connection_;
  RsrpMeasurements measurements_;
  RadioLinkMonitor monitor_;
};

}  // namespace ltemimo
