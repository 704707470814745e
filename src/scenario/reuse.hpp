#pragma once

#include <cmath>
#include <ltemimo/scenario.hpp>
#include <vector>

#include "core/units.hpp"
#include "lte/carrier.hpp"

namespace ltemimo {

inline constexpr int reuse_colours = 3;

/// A part of the carrier that a cell schedules by itself.
struct Zone {
  PrbSet prbs;
  float power_factor = 1;  ///< On each downlink PRB, over an even share of the cell's power.
};

/// One zone for all users; or the edge users' and then the centre users'. They end at subbands, so that each CQI is of
/// one zone.
[[nodiscard]] inline std::vector<Zone> reuse_zones(const CoordinationSettings& settings, const Carrier& carrier,
                                                   int colour) {
  if (settings.reuse == Reuse::none) return {{carrier.all()}};
  const auto below = [&](int thirds) {
    const double subbands = settings.edge_band_fraction.value_or(1) * carrier.prbs / carrier.subband_prbs;
    const int end = static_cast<int>(std::lround(subbands * thirds / reuse_colours)) * carrier.subband_prbs;
    return thirds == reuse_colours && settings.reuse != Reuse::fractional ? carrier.all()
                                                                          : PrbSet::run(0, end) & carrier.all();
  };
  const PrbSet edge = below(colour + 1) - below(colour);
  if (settings.reuse == Reuse::hard) return {{edge}};
  if (settings.reuse == Reuse::fractional) return {{edge}, {carrier.all() - below(reuse_colours)}};
  const PrbSet centre = carrier.all() - edge;
  const double ratio = to_linear(settings.centre_power_db.value());
  const double boost = carrier.prbs / (edge.size() + ratio * centre.size());
  return {{edge, static_cast<float>(boost)}, {centre, static_cast<float>(ratio * boost)}};
}

}  // namespace ltemimo
