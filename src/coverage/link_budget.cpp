#include "coverage/link_budget.hpp"

#include <algorithm>

#include "fading/survey.hpp"

namespace ltemimo {

LinkBudget link_budget(const RadioEnvironment& environment, int user, int serving) {
  const Scenario& scenario = environment.scenario();
  const Dimensions size = dimensions_of(scenario);
  const std::vector<Cell>& cells = environment.deployment().cells;
  Survey survey{environment, explicit_links(scenario, size)};
  survey.take(environment.users().terminal(user), serving);
  const auto heard = [&](int cell) {
    return HeardCell{cell, cells[cell].name, survey.paths()[cells[cell].site].geometry.distance_m,
                     to_db(environment.radio(cell).mw * survey.gains()[cell].measured)};
  };
  const Cell& cell = cells[serving];
  const SitePath& path = survey.paths()[cell.site];
  const LargeScale& layer = environment.large_scale(cell.site);
  const CellAntenna& antenna = environment.radio(serving).antenna;
  LinkBudget budget;
  budget.antenna_gain_db = to_db(AntennaGains<float>{layer.stage(), path, HUGE_VALF}.of(antenna, antenna, {}).direct);
  budget.multipath_gain_db = to_db(survey.gains()[serving].measured / path.gain.downlink) - budget.antenna_gain_db;
  budget.shadowing_gain_db = layer.shadowing_db(path);
  budget.feeder_loss_db = cell_settings(scenario, cell.small).feeder_loss_db;
  budget.path_loss_db = -to_db(path.median_gain);
  budget.penetration_loss_db = path.penetration_db.downlink;
  budget.serving = heard(serving);
  budget.rsrp_dbm = budget.serving.received_dbm - to_db(size.carrier.prbs * subcarriers_per_prb);
  for (int other = 0; other < size.cells; ++other) {
    if (other != serving && std::ranges::binary_search(survey.sites(), cells[other].site))
      budget.interferers.push_back(heard(other));
  }
  std::ranges::stable_sort(budget.interferers, std::greater{}, &HeardCell::received_dbm);
  budget.noise_dbm = to_db(environment.radio(serving).noise_mw.downlink * size.carrier.prbs);
  return budget;
}

}  // namespace ltemimo
