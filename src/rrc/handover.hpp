#pragma once

#include <ltemimo/simulation.hpp>

#include "phy/scene.hpp"
#include "rrc/radio_link_monitor.hpp"

namespace ltemimo {

/// One user's measurements of RSRP, event A3 and radio link monitoring: TS 36.331 §5.5.3.2, §5.5.4.4 and §5.3.11.
class Handover {
 public:
  /// The scene must change, and outlive it.
  Handover(const Scene& scene, int user);

  /// What one cell has lately sent, as a share of its full power.
  struct Activity {
    double all = 1;
    double blank = 1;  ///< In a blank subframe.
  };

  /// At every update, before the scene's own. Different users' may run side by side.
  [[nodiscard]] std::optional<CellChange> measure(Tti now, std::span<const Activity> activity);

  [[nodiscard]] static int interruption_ms(const HandoverSettings& settings, const CellChange& change) {
    return change.cause == CellChangeCause::handover ? settings.interruption_ms : settings.reestablishment_ms;
  }

  static constexpr std::size_t bytes_per_cell = 8;

 private:
  static constexpr int never = -1;

  struct Heard {
    float filtered_dbm = 0;  // With the bias of range expansion.
    int entered_at = never;  // Since when A3 has held for it.
  };

  void filter(Tti now);
  [[nodiscard]] double link_quality(int serving, std::span<const Activity> activity) const;
  /// The strongest cell for which A3 has held for the time to trigger.
  [[nodiscard]] std::optional<int> triggered(Tti now, int serving);
  CellChange leave(Tti now, int from, int to, CellChangeCause cause);

  const Scene* scene_;
  const HandoverSettings* settings_;
  int user_;
  std::vector<Heard> cells_;
  RadioLinkMonitor monitor_;
  Tti t310_since_ = never;
  Tti connected_at_ = 0;
  int last_cell_ = -1;  // That it was handed over from.
  Tti handed_over_at_ = 0;
};

}  // namespace ltemimo
