#include "engine/uplink_interference.hpp"

#include <utility>

namespace ltemimo {

void UplinkInterference::book(const NetworkMac& uplink, const Network& network,
                              std::span<const CarrierChannel* const> channels, ThreadPool& threads) {
  booked_mw_ttis_.resize(network.users.size());
  heard_.resize(uplink.view().params.carriers);
  for (const CarrierId carrier : IdsBelow<CarrierId>{uplink.view().params.carriers}) {
    const CarrierChannel& channel = *channels[carrier];
    rows_.assign(channel.size.users, 0);
    for (const UeId user : IdsBelow<UeId>{channel.size.users}) {
      if (network.users[user].band != carrier) continue;
      const double so_far = uplink.view().bearers.bearers[uplink.setup().slots.of(user)].tally.energy_mw_ttis;
      rows_[user] = so_far - std::exchange(booked_mw_ttis_[user], so_far);
    }
    std::vector<double>& heard = heard_[carrier];
    heard.resize(channel.size.cells);
    const auto add = [&](int cell, double energy) { heard[cell] += channel.network.cells[cell].on ? energy : 0; };
    for (int cell = 0; const double energy :
                       distant_interference(channel.distant.uplink, channel.size, Direction::uplink, rows_, threads))
      add(cell++, energy);
    for (int user = 0; user < channel.size.users; ++user) {
      const std::size_t serving = std::size_t{1} * user * channel.size.links;
      for (std::size_t i = serving + 1; i < serving + channel.size.links && channel.links[i].cell != no_cell; ++i)
        add(channel.links[i].cell, channel.uplink_gain[i] * rows_[user]);
    }
  }
}

}  // namespace ltemimo
