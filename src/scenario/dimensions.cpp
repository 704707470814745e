#include "scenario/dimensions.hpp"

#include <algorithm>
#include <cmath>

#include "scenario/population.hpp"

namespace ltemimo {

std::int64_t cell_count(const Scenario& scenario) {
  return std::int64_t{scenario.layout.sites.value()} * scenario.layout.sectors + std::ssize(scenario.cell);
}

std::int64_t user_count(const Scenario& scenario) {
  if (scenario.users.count) return *scenario.users.count;
  return std::ssize(scenario.user) +
         std::llround(scenario.users.per_cell.value() * static_cast<double>(cell_count(scenario)));
}

Scenario on_carrier(Scenario scenario, int carrier) {
  if (carrier > 0) {
    const SecondaryCarrier& own = scenario.secondary_carrier[carrier - 1];
    scenario.carrier.bandwidth_mhz = own.bandwidth_mhz;
    scenario.carrier.uplink_frequency_ghz = scenario.carrier.frequency_ghz = own.frequency_ghz;
    scenario.uplink.enabled = false;
  }
  scenario.secondary_carrier.clear();
  return scenario;
}

Dimensions dimensions_of(const Scenario& scenario) {
  Dimensions size{
      .carrier = make_carrier(scenario.carrier.bandwidth_mhz),
      .cells = static_cast<int>(cell_count(scenario)),
      .users = static_cast<int>(user_count(scenario)),
      .enabled = {scenario.downlink.enabled, scenario.uplink.enabled},
      .cancels = {scenario.downlink.receiver == Receiver::mmse_sic, scenario.uplink.receiver == Receiver::mmse_sic}};
  size.links =
      std::min(std::min(scenario.channel.explicit_links, size.cells) * (channel_changes(scenario) ? 2 : 1), size.cells);
  size.neighbours = size.cells;
  if (size.has_distant_links() && size.cells > scenario.channel.near_cells) {
    constexpr int max_districts = 1024;  // Each has a gain to every other.
    size.districts = std::min(divide_up(near_districts * size.cells, scenario.channel.near_cells), max_districts);
    constexpr int fewest_neighbours = 48;
    size.neighbours =
        std::min(std::max({scenario.channel.near_cells / 3, 2 * size.links, fewest_neighbours}), size.cells);
  }

  const auto count_cell = [&](const CellSpec& cell) {
    auto& [downlink, uplink] = size.antennas;
    const CellSettings& common = cell_settings(scenario, cell.small);
    downlink.cell = std::max(downlink.cell, cell.ports.value_or(common.ports));
    uplink.cell = std::max(uplink.cell, cell.rx_antennas.value_or(common.rx_antennas));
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
  size.antennas.uplink.user = scenario.users.tx_antennas;
  // The stages exist for every pair up to 4 x 4, and for these few beyond.
  auto& [downlink, uplink] = size.antennas;
  if (downlink.user == 8) downlink.cell = 8;
  if (downlink.cell == 8) downlink.user = std::max(downlink.user, 2);
  if (uplink.cell == 8 && uplink.user == 2) uplink.user = 4;
  return size;
}

}  // namespace ltemimo
