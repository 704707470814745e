#include "engine/offered_traffic.hpp"

#include <cmath>
#include <utility>

namespace ltemimo {

void OfferedTraffic::book(const NetworkMac& mac, const Network& network) {
  const MacView& view = mac.view();
  if (!view.params.has_packets) return;
  users_.resize(network.users.size());
  cells_.resize(std::size_t{1} * view.params.carriers * view.params.cells);
  for (const UeSlot slot : view.bearers.bearers.ids()) {
    const UeBearer& bearer = view.bearers.bearers[slot];
    // What is pushed for a user that is about to join goes to the cell that it joins.
    if (!view.carriers[bearer.carrier].state.ues[slot].in_use) continue;
    Sums so_far{.delivered_bits = static_cast<double>(bearer.tally.delivered_bits)};
    for (QueueId id{slot}; id.bearer < view.params.bearers; ++id.bearer) {
      so_far.arrived_bits += static_cast<double>(mac.packets().flow(id).arrivals.arrived_bits);
      so_far.variance += mac.packets().flow(id).arrivals.squared_file_bits;
    }
    const Sums before = std::exchange(users_[bearer.ue], so_far);
    const User& user = network.users[bearer.ue];
    if (!(view.params.downlink() ? user.dl_in_coverage : user.ul_in_coverage)) continue;
    for (int carrier = 0; carrier < view.params.carriers; ++carrier) {
      if (!view.carriers[carrier].state.ues[slot].in_use) continue;
      Sums& cell = cells_[carrier * view.params.cells + bearer.cell];
      for (const auto sum : {&Sums::arrived_bits, &Sums::variance, &Sums::delivered_bits})
        cell.*sum += so_far.*sum - before.*sum;
      cell.has_full_buffer = cell.has_full_buffer || !mac.packets().has_queue(slot, 0);
    }
  }
}

std::optional<OfferedLoad> OfferedTraffic::load(const NetworkMac& mac, CarrierId carrier, CellId cell,
                                                const CellTally& tally, Tti ttis) const {
  if (cells_.empty()) return std::nullopt;
  const auto& [arrived_bits, variance, delivered_bits, has_full_buffer] =
      cells_[carrier * mac.view().params.cells + cell];
  if (has_full_buffer || arrived_bits == 0 || delivered_bits == 0 || tally.open_prbs == 0) return std::nullopt;
  const double load =
      static_cast<double>(tally.used_prbs) / static_cast<double>(tally.open_prbs) * arrived_bits / delivered_bits;
  // A Poisson count's interval is nearly even on a logarithmic scale.
  const double factor = std::exp(1.96 * std::sqrt(variance) / arrived_bits);
  // Of what comes for users that aggregate, a cell is offered the share that it carries.
  const double share =
      has_several_bands(mac.setup().scenario) ? static_cast<double>(tally.delivered_bits) / delivered_bits : 1;
  return OfferedLoad{share * arrived_bits / static_cast<double>(ttis) / 1e3, load, load / factor, load * factor,
                     load / factor > 1};
}

}  // namespace ltemimo
