#include "scenario/dimensions.hpp"

#include <algorithm>
#include <cmath>

namespace ltemimo {

std::int64_t cell_count(const Scenario& scenario) {
  return std::int64_t{scenario.layout.sites.value()} * scenario.layout.sectors + std::ssize(scenario.cell);
}

std::int64_t user_count(const Scenario& scenario) {
  if (scenario.users.count) return *scenario.users.count;
  return std::ssize(scenario.user) +
         std::llround(scenario.users.per_cell.value() * static_cast<double>(cell_count(scenario)));
}

Dimensions dimensions_of(const Scenario& scenario) {
  Dimensions size{.carrier = make_carrier(scenario.carrier.bandwidth_mhz),
                  .cells = static_cast<int>(cell_count(scenario)),
                  .users = static_cast<int>(user_count(scenario)),
                  .enabled = {scenario.downlink.enabled, scenario.uplink.enabled}};
  size.links = std::min(scenario.channel.explicit_links, size.cells);

  const auto count_cell = [&](const CellSpec& cell) {
    auto& [downlink, uplink] = size.antennas;
    downlink.cell = std::max(downlink.cell, cell.ports.value_or(scenario.cells.ports));
    uplink.cell = std::max(uplink.cell, cell.rx_antennas.value_or(scenario.cells.rx_antennas));
  };
  const auto count_user = [&](const UserSpec& user) {
    size.antennas.downlink.user =
        std::max(size.antennas.downlink.user, user.antennas.value_or(scenario.users.antennas));
  };
  std::ranges::for_each(scenario.cell, count_cell);
  std::ranges::for_each(scenario.user, count_user);
  if (size.cells > std::ssize(scenario.cell)) count_cell({});
  if (size.users > std::ssize(scenario.user)) {
    if (scenario.users.four_antenna_fraction < 1) count_user({});
    if (scenario.users.four_antenna_fraction > 0) count_user({.antennas = 4});
  }
  size.antennas.uplink.user = 1;
  return size;
}

BlockRules block_rules(const Scenario& scenario, Direction direction) {
  return {direction, scenario.users.category, scenario.downlink.transmission_mode.value_or(4) == 4};
}

int layer_limit(const Scenario& scenario) {
  if (scenario.downlink.transmission_mode == 6) return 1;
  constexpr int most = 4;
  return scenario.users.category ? std::min(categories[*scenario.users.category - 1].layers, most) : most;
}

}  // namespace ltemimo
