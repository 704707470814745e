#include "channel/reach.hpp"

#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"
#include "scenario/reuse.hpp"

namespace ltemimo {
namespace {

/// Of one PRB at all of the cell's antennas, at the most power that the user's power control gives it.
double uplink_snr(const Surroundings& world, int serving, const CellGain& gain) {
  const Scenario& scenario = world.scenario();
  double dbm = scenario.users.power_dbm;
  if (!scenario.uplink.target_sinr_db)
    dbm = std::min(dbm, scenario.uplink.p0_dbm - scenario.uplink.alpha * to_db(gain.measured));
  return to_linear(dbm) * gain.mean.uplink * world.deployment().cells[serving].rx_antennas /
         world.radio(serving).noise_mw.uplink;
}

}  // namespace

Reach::Reach(const Surroundings& world)
    : load_{has_full_buffers(world.scenario(), Direction::downlink) ? 1.0 : 0.0},
      prbs_{make_carrier(world.scenario().carrier.bandwidth_mhz).prbs} {
  if (world.scenario().coordination.reuse != Reuse::none) load_ /= reuse_colours;
  for (const Cell& cell : world.deployment().cells)
    idle_share_.push_back(crs_share(downlink_overhead(world.scenario(), cell.ports).crs_ports));
}

/// A small cell's user may wait for the blank subframes, if there are any.
double Reach::downlink_sinr(const Surroundings& world, int serving, std::span<const CellGain> gains) const {
  const std::vector<Cell>& cells = world.deployment().cells;
  const bool shielded =
      cells[serving].small && world.scenario().coordination.blank_subframes.find('1') != std::string::npos;
  double impairment_mw = world.radio(serving).noise_mw.downlink * prbs_;
  for (int cell = 0; cell < std::ssize(cells); ++cell) {
    if (cell == serving || gains[cell].measured == 0) continue;
    const double load = shielded && !cells[cell].small ? 0 : load_;
    impairment_mw += world.radio(cell).mw * gains[cell].measured * (idle_share_[cell] + load * (1 - idle_share_[cell]));
  }
  return world.radio(serving).mw * gains[serving].measured / impairment_mw;
}

PerDirection<bool> Reach::covers(const Surroundings& world, int serving, std::span<const CellGain> gains) const {
  const Scenario& scenario = world.scenario();
  if (scenario.users.attach_all) return {true, true};
  const bool on = world.radio(serving).mw > 0;
  return {!scenario.downlink.enabled ||
              downlink_sinr(world, serving, gains) >= to_linear(scenario.downlink.min_sinr_db.value()),
          !scenario.uplink.enabled ||
              (on && uplink_snr(world, serving, gains[serving]) >= to_linear(scenario.uplink.min_sinr_db.value()))};
}

}  // namespace ltemimo
