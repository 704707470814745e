#include "study/focus.hpp"

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "core/statistics.hpp"
#include "scenario/dimensions.hpp"
#include "scenario/polygon.hpp"
#include "scenario/targets.hpp"

namespace ltemimo::study {
namespace {

/// Over those that have a value.
template <class Row, class Value>
double mean_where_known(const std::vector<Row>& rows, const Value& value_of) {
  double sum = 0;
  double count = 0;
  for (const Row& row : rows) {
    const std::optional<double> value = std::invoke(value_of, row);
    sum += value.value_or(0);
    count += value ? 1 : 0;
  }
  return count == 0 ? no_data : sum / count;
}

DirectionSummary summarise_part(const Results& part, Direction direction) {
  DirectionSummary summary;
  if (!link_settings(part.scenario, direction).enabled) return summary;
  const bool downlink = direction == Direction::downlink;
  std::vector<CellResult> cells = part.cells;
  std::erase_if(cells, [&](const CellResult& cell) { return cell.band >= carriers_of(part.scenario, direction); });
  summary.mean_cell_mbps = mean_where_known(cells, downlink ? &CellResult::dl_mbps : &CellResult::ul_mbps);
  summary.prb_use = mean_where_known(cells, downlink ? &CellResult::dl_prb_use : &CellResult::ul_prb_use);
  summary.out_of_coverage_fraction =
      1 - mean_where_known(part.users, downlink ? &User::dl_in_coverage : &User::ul_in_coverage);
  const auto traffic_of = downlink ? &UserResult::dl_traffic : &UserResult::ul_traffic;
  std::vector<double> perceived_mbps;
  for (const UserResult& user : part.users) {
    if (const std::optional<double> mbps = (user.*traffic_of).perceived_mbps) perceived_mbps.push_back(*mbps);
  }
  if (perceived_mbps.empty()) return summary;
  summary.traffic.mean_perceived_mbps = mean_where_known(perceived_mbps, std::identity{});
  summary.traffic.edge_perceived_mbps = quantile(perceived_mbps, 0.05);
  summary.traffic.outage_fraction = mean_where_known(part.users, [&](const UserResult& user) {
    const UserTraffic& traffic = user.*traffic_of;
    return traffic.in_outage || traffic.delivered_packets > 0 ? std::optional{traffic.in_outage} : std::nullopt;
  });
  return summary;
}

}  // namespace

Results within(const Results& all, const Polygon& focus) {
  Results part = all;
  std::erase_if(part.users, [&](const UserResult& user) {
    return user.present_fraction == 0 || !is_inside(focus, {user.x_m, user.y_m});
  });
  std::erase_if(part.cells, [&](const CellResult& cell) {
    return stays_off(cell) || !is_inside(focus, {cell.x_m, cell.y_m});
  });
  if (part.users.empty())
    throw InputError{"No user is in the study's focus. Check its corners, or make it larger.", "focus_m"};
  part.downlink = summarise_part(part, Direction::downlink);
  part.uplink = {
      summarise_part(part, Direction::uplink), mean_where_known(part.cells, &CellResult::interference_over_thermal_db),
      mean_where_known(part.users, [](const UserResult& user) { return user.ul_full_power_fraction > 0.5; })};
  part.out_of_coverage_fraction = 1 - mean_where_known(part.users, &User::in_coverage);
  part.meeting_targets = target_shares(part);
  part.handover = {};
  for (const UserResult& user : part.users) part.handover.handovers += user.handovers;
  return part;
}

}  // namespace ltemimo::study
