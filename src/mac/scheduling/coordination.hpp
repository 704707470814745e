#pragma once

// What a scenario's blank subframes and frequency reuse mean for one cell.

#include <ltemimo/network.hpp>

#include "mac/bearers/bearer.hpp"
#include "scenario/reuse.hpp"

namespace ltemimo {

/// Interference differs between the blank subframes and the others, so each set has its own reports.
inline constexpr int max_subframe_sets = 2;

[[nodiscard]] inline int subframe_sets(const DirectionContext& context) {
  return context.direction == Direction::downlink && !context.scenario.coordination.blank_subframes.empty() ? 2 : 1;
}

/// 1 if it is blank.
[[nodiscard]] inline int subframe_set(const DirectionContext& context, Tti tti) {
  const std::string& pattern = context.scenario.coordination.blank_subframes;
  return subframe_sets(context) > 1 && pattern[tti % pattern.size()] == '1' ? 1 : 0;
}

/// The time since the last subframe of this one's set that carries the direction; 0 if this one does not.
/// A measurement that fell due since then is made now.
[[nodiscard]] inline int measuring_gap_ms(const DirectionContext& context, Tti tti) {
  if (!context.scenario.carrier.tdd_config && subframe_sets(context) == 1) return 1;
  if (!context.frame.carries(context.direction, tti)) return 0;
  const Tti later =
      tti + Frame::subframes * std::max<Tti>(std::ssize(context.scenario.coordination.blank_subframes), 1);
  int gap = 1;
  while (!context.frame.carries(context.direction, later - gap) ||
         subframe_set(context, later - gap) != subframe_set(context, tti))
    ++gap;
  return gap;
}

/// Sectors take theirs from their azimuth. Omnidirectional cells of a grid differ from all six neighbours.
[[nodiscard]] inline int reuse_colour(const Scenario& scenario, const Cell& cell, std::uint64_t cell_key) {
  if (cell.azimuth_deg) return static_cast<int>((*cell.azimuth_deg + 360) / 120) % reuse_colours;
  if (cell.site >= scenario.layout.sites.value()) return static_cast<int>(cell_key % reuse_colours);
  const auto half_steps = static_cast<int>(std::lround(2 * cell.y_m / scenario.layout.isd_m.value()));
  return (half_steps % reuse_colours + reuse_colours) % reuse_colours;
}

}  // namespace ltemimo
