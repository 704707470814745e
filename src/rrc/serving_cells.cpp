#include "rrc/serving_cells.hpp"

#include <algorithm>

#include "rrc/cell_selection.hpp"
#include "scenario/link_rules.hpp"

namespace ltemimo {

ServingCells::ServingCells(std::span<const RadioEnvironment> environments, GainSolverFactory make_solver,
                           ThreadPool& threads)
    : drop_{&environments.front().drop()} {
  const Scenario& scenario = drop_->scenario;
  for (const CarrierId carrier : drop_->carriers()) in_order_.push_back(carrier);
  if (!has_several_bands(scenario)) return;
  primaries_ = choose_primary_cells(environments, make_solver, threads);
  std::ranges::stable_sort(in_order_, std::greater{},
                           [&](CarrierId carrier) { return bandwidth_mhz_of(scenario, carrier); });
}

CellSelection ServingCells::selection(std::span<CarrierChannel* const> earlier) const {
  if (has_bands()) return [this](UeId user, const LinkGains& /*heard*/) { return primaries_[user].cell; };
  if (earlier.empty()) return select_cell;
  return [&primary = earlier.front()->network](UeId user, const LinkGains& /*heard*/) {
    return CellId{primary.users[user].cell};
  };
}

/// Each takes a share of the category's bits, by its PRBs.
void ServingCells::choose_secondary_cells(std::span<CarrierChannel* const> channels, UeId user) const {
  const Scenario& scenario = drop_->scenario;
  int room = most_aggregated_carriers(scenario) - 1;
  const auto prbs_on = [&](const CarrierChannel& channel) {
    return make_carrier(channel.network.cells[channel.network.users[user].cell].bandwidth_mhz).prbs;
  };
  int prbs = prbs_on(*channels[carrier_of(user)]);
  for (const CarrierId carrier : in_order_) {
    CarrierChannel& channel = *channels[carrier];
    const User& there = channel.network.users[user];
    if (carrier == carrier_of(user) || room == 0 || !scenario.downlink.enabled) continue;
    if (has_bands() && (!channel.network.cells[there.cell].on || !channel.covered[user].downlink ||
                        there.rsrp_dbm < scenario.band[carrier].min_rsrp_dbm.value()))
      continue;
    --room;
    channel.roles[user].kind = Role::secondary;
    prbs += prbs_on(channel);
  }
  for (CarrierChannel* channel : channels) {
    if (channel->roles[user].kind != Role::none)
      channel->roles[user].downlink_share = static_cast<float>(prbs_on(*channel)) / static_cast<float>(prbs);
  }
}

void ServingCells::merge_cells(std::span<CarrierChannel* const> channels) {
  merged_.cells.resize(drop_->cell_places.size());
  for (std::size_t number = 0; number < merged_.cells.size(); ++number) {
    const CellPlace& place = drop_->cell_places[number];
    merged_.cells[number] = channels[place.carrier]->network.cells[place.cell];
    merged_.cells[number].site = place.site;
  }
}

void ServingCells::transfer(Archive& archive, std::span<CarrierChannel* const> channels) {
  archive(primaries_, merged_.users);
  merge_cells(channels);
}

void ServingCells::publish(std::span<CarrierChannel* const> channels, const Attendance& attendance, Tti now) {
  Network& first = channels.front()->network;
  if (has_bands()) {
    merge_cells(channels);
    merged_.users.resize(first.users.size());
    std::tie(merged_.prbs, merged_.subband_prbs, merged_.warnings) =
        std::tie(first.prbs, first.subband_prbs, first.warnings);
  }
  for (const UeId id : IdsBelow<UeId>{channels.front()->size.users}) {
    const bool present = attendance.is_present(id, now);
    for (CarrierChannel* channel : channels) channel->roles[id] = {Role::none};
    CarrierChannel& primary = *channels[carrier_of(id)];
    if (present) primary.roles[id].kind = Role::primary;
    if (present && channels.size() > 1) choose_secondary_cells(channels, id);

    User& user = has_bands() ? merged_.users[id] = primary.network.users[id] : first.users[id];
    user.cell = drop_->cell_number(carrier_of(id), CellId{user.cell});
    user.band = carrier_of(id);
    user.present = present;
    user.carriers = 0;
    user.dl_in_coverage = primary.covered[id].downlink;
    for (const CarrierChannel* channel : channels) {
      if (channel->roles[id].kind == Role::none) continue;
      ++user.carriers;
      user.dl_in_coverage = user.dl_in_coverage || channel->covered[id].downlink;
    }
  }
}

}  // namespace ltemimo
