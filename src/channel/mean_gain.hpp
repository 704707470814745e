#pragma once

// A link's mean gain, in the formulas that runs and maps share.

#include "channel/antenna.hpp"

namespace ltemimo {

/// The weight of the channel in line of sight, in power: the square of the soft state of TR 38.901 §7.6.3.3. The other
/// state has the rest. `margin` is the site's field plus the level of the chance of sight.
template <class Real>
LTEMIMO_HOST_DEVICE Real soft_line_of_sight(Real margin, float steepness) {
  constexpr float past_rounding = 1.000001F;  // So that a state that is certain is whole.
  const Real state =
      at_most(at_least(angle_rad(margin * steepness, Real{1}) * (2 / two_pi * past_rounding) + 0.5F, Real{0}), Real{1});
  return state * state;
}

/// sqrt(20 / lambda), or without the soft state a step.
[[nodiscard]] inline float line_of_sight_steepness(const Scenario& scenario) {
  return scenario.channel.soft_line_of_sight
             ? static_cast<float>(std::sqrt(20 / wavelength_m(scenario.carrier.frequency_ghz)))
             : 1e12F;
}

/// The mean power gain from a cell's port 0 to a vertical and to a horizontal antenna of 0 dBi, path gain apart.
template <class Real>
struct Polarised {
  Real vertical{0};
  Real horizontal{0};

  /// Each field component reaches the like antenna in full, and the other through the cross-polar ratio.
  LTEMIMO_HOST_DEVICE void add(const PortResponse<Real>& port, Real power, Real cross_power) {
    const Real theta = port.theta * port.theta * power;
    const Real phi = port.phi * port.phi * power;
    vertical += theta + cross_power * phi;
    horizontal += phi + cross_power * theta;
  }

  LTEMIMO_HOST_DEVICE void add(const Polarised& other, Real power) {
    vertical += other.vertical * power;
    horizontal += other.horizontal * power;
  }

  /// A cluster's rays count as two, one deviation to either side in both angles.
  LTEMIMO_HOST_DEVICE void add_cluster(const CellAntenna& antenna, Real azimuth_turns, Real zenith_turns,
                                       Real azimuth_spread_turns, Real zenith_spread_turns, Real power,
                                       float cross_power) {
    LTEMIMO_ROLLED
    for (int side = -1; side <= 1; side += 2) {
      const auto sign = static_cast<float>(side);
      const Real zenith = zenith_turns + zenith_spread_turns * sign;
      const Real within = zenith - nearest_integer(zenith);
      add(antenna.respond(azimuth_turns + azimuth_spread_turns * sign, at_least(within, -within)), power * 0.5F,
          Real{cross_power});
    }
  }
};

/// It keeps logarithms finite in an exact null of the array.
inline constexpr float least_antenna_gain = 1e-12F;

}  // namespace ltemimo
