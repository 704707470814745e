#include "channel/time_grid.hpp"

#include <algorithm>

#include "core/units.hpp"
#include "scenario/dimensions.hpp"

namespace ltemimo {

TimeGrid::TimeGrid(const Scenario& scenario, int window) : scenario_{scenario}, window_{window} {
  const auto listed = static_cast<int>(scenario.user.size());
  const std::int64_t others = user_count(scenario) - listed;
  int shortest_ms = period_ms(others > 0 ? listed : 0);
  for (int user = 0; user < listed; ++user) shortest_ms = std::min(shortest_ms, period_ms(user));
  // Longer epochs make fewer jobs; beyond this they would cost the fastest users another slot.
  epoch_ms_ = std::clamp((shortest_ms - 2) / 2, 1, 4);

  total_slots_ = others * slots(period_ms(listed));
  for (int user = 0; user < listed; ++user) total_slots_ += slots(period_ms(user));
}

SampleClock TimeGrid::clock(int user, int first_slot) const {
  const int period = period_ms(user);
  return {period, user % period, first_slot, slots(period)};
}

int TimeGrid::period_ms(int user) const {
  const double common_kmh = scenario_.users.speed_kmh;
  const double speed_kmh =
      user < std::ssize(scenario_.user) ? scenario_.user[user].speed_kmh.value_or(common_kmh) : common_kmh;
  const double frequency_ghz =
      std::max(scenario_.carrier.frequency_ghz, scenario_.carrier.uplink_frequency_ghz.value());
  // A chord across an arc of a radians misses it by at most a^2 / 8, which is -35 dB for the fastest ray at this a.
  constexpr double max_step_rad = 0.3771;
  constexpr double longest_ms = 1000;
  const double rad_per_ms = 2 * std::numbers::pi * doppler_hz(speed_kmh, frequency_ghz) * 1e-3;
  return std::max(static_cast<int>(max_step_rad / std::max(rad_per_ms, max_step_rad / longest_ms)), 1);
}

int TimeGrid::slots(int period_ms) const {
  // From the oldest TTI in flight to the end of the epoch that is being computed.
  const int span_ms = window_ - 1 + 2 * epoch_ms_;
  return divide_up(span_ms - 1, period_ms) + 2;
}

}  // namespace ltemimo
