#include "engine/band_results.hpp"

#include "core/statistics.hpp"
#include "scenario/dimensions.hpp"
#include "scenario/targets.hpp"

namespace ltemimo {
namespace {

BandDirection summarise_band(const Results& results, int band, Direction direction) {
  const bool downlink = direction == Direction::downlink;
  if (results.ttis == 0 || !link_settings(results.scenario, direction).enabled ||
      band >= carriers_of(results.scenario, direction))
    return {};
  double cells = 0;
  double mbps = 0;
  double mhz = 0;
  double used_mhz = 0;
  for (const CellResult& cell : results.cells) {
    if (cell.band != band || stays_off(cell)) continue;
    ++cells;
    mbps += downlink ? cell.dl_mbps : cell.ul_mbps;
    mhz += cell.bandwidth_mhz;
    used_mhz += cell.bandwidth_mhz * (downlink ? cell.dl_prb_use : cell.ul_prb_use);
  }
  std::vector<double> user_mbps;
  for (const UserResult& user : results.users) {
    if (const std::optional<double> own = judged_mbps(results, user, direction); own && user.band == band)
      user_mbps.push_back(*own);
  }
  const auto percentile = [&](double fraction) { return user_mbps.empty() ? no_data : quantile(user_mbps, fraction); };
  if (cells == 0) return {};
  return {mbps / cells, mbps / mhz, used_mhz / mhz, percentile(0.5), percentile(0.05)};
}

}  // namespace

std::vector<BandResult> summarise_bands(const Results& results) {
  if (!has_several_bands(results.scenario) || results.drops == 0) return {};
  std::vector<BandResult> bands;
  for (int band = 0; band < std::ssize(results.scenario.band); ++band) {
    const auto is_on_it = [&](const UserResult& user) { return user.band == band && user.present_fraction > 0; };
    bands.push_back({results.scenario.band[band].name,
                     static_cast<int>(std::ranges::count(results.cells, band, &Cell::band) / results.drops),
                     static_cast<double>(std::ranges::count_if(results.users, is_on_it)) / results.drops,
                     summarise_band(results, band, Direction::downlink),
                     summarise_band(results, band, Direction::uplink)});
  }
  return bands;
}

}  // namespace ltemimo
