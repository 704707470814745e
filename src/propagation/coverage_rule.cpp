#include "propagation/coverage_rule.hpp"

#include "scenario/link_rules.hpp"
#include "scenario/population.hpp"
#include "scenario/reuse.hpp"

namespace ltemimo {
namespace {

/// Of one PRB at all of the cell's antennas, at the most power that the user's power control gives it.
double uplink_snr(const RadioEnvironment& environment, CellId serving, const CellGain& gain) {
  const Scenario& scenario = environment.scenario();
  double dbm = scenario.users.power_dbm;
  if (!scenario.uplink.target_sinr_db)
    dbm = std::min(dbm, scenario.uplink.p0_dbm - scenario.uplink.alpha * to_db(gain.measured));
  return to_linear(dbm) * gain.mean.uplink * environment.cell(serving).rx_antennas /
         environment.cell(serving).noise_mw.uplink;
}

}  // namespace

CoverageRule::CoverageRule(const RadioEnvironment& environment)
    : load_{has_full_buffers(environment.scenario(), Direction::downlink) ? 1.0 : 0.0},
      prbs_{make_carrier(environment.scenario().carrier.bandwidth_mhz).prbs} {
  if (environment.scenario().coordination.reuse != Reuse::none) load_ /= reuse_colours;
  for (const CellId cell : environment.cells())
    idle_share_.push_back(crs_share(downlink_overhead(environment.scenario(), environment.cell(cell).ports).crs_ports));
}

/// A small cell's user may wait for the blank subframes, if there are any.
double CoverageRule::downlink_sinr(const RadioEnvironment& environment, CellId serving, const HeardCells& heard) const {
  const bool shielded = environment.cell(serving).small &&
                        environment.scenario().coordination.blank_subframes.find('1') != std::string::npos;
  const double interference_mw = heard.interference_mw(environment, serving, [&](CellId cell) {
    const double load = shielded && !environment.cell(cell).small ? 0 : load_;
    return idle_share_[cell] + load * (1 - idle_share_[cell]);
  });
  const ActiveCell& own = environment.cell(serving);
  return own.mw * heard.gain(serving).measured / (interference_mw + own.noise_mw.downlink * prbs_);
}

PerDirection<bool> CoverageRule::covers(const RadioEnvironment& environment, CellId serving,
                                        const HeardCells& heard) const {
  const Scenario& scenario = environment.scenario();
  if (scenario.users.attach_all) return {true, true};
  const bool on = environment.cell(serving).mw > 0;
  return {!scenario.downlink.enabled ||
              downlink_sinr(environment, serving, heard) >= to_linear(scenario.downlink.min_sinr_db.value()),
          !scenario.uplink.enabled || (on && uplink_snr(environment, serving, heard.gain(serving)) >=
                                                 to_linear(scenario.uplink.min_sinr_db.value()))};
}

}  // namespace ltemimo
