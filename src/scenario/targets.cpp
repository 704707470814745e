#include "scenario/targets.hpp"

#include "scenario/dimensions.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

std::optional<bool> is_fast_enough(const Results& results, const UserResult& user, Direction direction) {
  const TargetSettings& targets = results.scenario.targets;
  const std::optional<double> mbps = judged_mbps(results, user, direction);
  if (!mbps) return std::nullopt;
  return *mbps >= (direction == Direction::downlink ? targets.dl_mbps : targets.ul_mbps);
}

Shortfall shortfall_of(const Results& results, const UserResult& user, const CellResult& cell) {
  const TargetSettings& targets = results.scenario.targets;
  const bool slow_down = is_fast_enough(results, user, Direction::downlink) == false;
  const bool slow_up = is_fast_enough(results, user, Direction::uplink) == false;
  constexpr double most = 0.5;
  if (user.rsrp_dbm < targets.rsrp_dbm) return Shortfall::weak_signal;
  if (!user.ul_in_coverage || (slow_up && user.ul_full_power_fraction > most)) return Shortfall::weak_uplink;
  if (!user.dl_in_coverage || user.geometry_db < targets.sinr_db) return Shortfall::interference;
  if ((slow_down && cell.dl_prb_use > most) || (slow_up && cell.ul_prb_use > most)) return Shortfall::load;
  return slow_down || slow_up ? Shortfall::interference : Shortfall::none;
}

}  // namespace

std::optional<double> judged_mbps(const Results& results, const UserResult& user, Direction direction) {
  if (results.ttis == 0 || user.present_fraction == 0 || !link_settings(results.scenario, direction).enabled)
    return std::nullopt;
  const bool downlink = direction == Direction::downlink;
  if (traffic_of(results.scenario, user.group, direction).model == TrafficModel::full_buffer)
    return downlink ? user.dl_mbps : user.ul_mbps;
  return (downlink ? user.dl_traffic : user.ul_traffic).perceived_mbps;
}

TargetShares target_shares(const Results& results) {
  const auto share = [&](const auto& meets) {
    double judged = 0;
    double met = 0;
    for (const UserResult& user : results.users) {
      const std::optional<bool> verdict = meets(user);
      if (user.present_fraction == 0 || !verdict) continue;
      ++judged;
      met += *verdict ? 1 : 0;
    }
    return judged == 0 ? no_data : met / judged;
  };
  const TargetSettings& targets = results.scenario.targets;
  using U = const UserResult&;
  return {share([&](U user) { return user.rsrp_dbm >= targets.rsrp_dbm; }),
          share([&](U user) { return user.geometry_db >= targets.sinr_db; }),
          share([&](U user) { return is_fast_enough(results, user, Direction::downlink); }),
          share([&](U user) { return is_fast_enough(results, user, Direction::uplink); }),
          share([](U user) { return user.shortfall == Shortfall::none; })};
}

void judge_against_targets(Results& results) {
  if (results.drops == 0) return;
  const std::size_t cells = results.cells.size() / results.drops;
  const std::size_t users = results.users.size() / results.drops;
  for (std::size_t i = 0; i < results.users.size(); ++i) {
    UserResult& user = results.users[i];
    CellResult& cell = results.cells[i / users * cells + user.cell];
    if (user.present_fraction > 0) user.shortfall = shortfall_of(results, user, cell);
    cell.users_short += user.shortfall == Shortfall::none ? 0 : 1;
  }
  results.meeting_targets = target_shares(results);
}

}  // namespace ltemimo
