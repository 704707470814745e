#include "rrc/cell_selection.hpp"

#include <algorithm>

#include "fading/populate.hpp"

namespace ltemimo {
namespace {

CarrierChannel attach_on(const RadioEnvironment& environment, ThreadPool& threads, const CellSelection& selection,
                         const LinkObserver& observe = {}) {
  CarrierChannel channel;
  channel.size = dimensions_of(environment.scenario());
  populate(channel, environment, threads, selection, observe);
  return channel;
}

}  // namespace

CellId select_cell(UeId /*user*/, const LinkGains& heard) {
  const RadioEnvironment& environment = heard.environment();
  const auto rsrp_mw = [&](CellId cell) {
    return environment.cell(cell).mw * heard.gains()[cell].measured * environment.cell(cell).bias;
  };
  const CellId best = std::ranges::max(heard.cells(), {}, [&](CellId cell) { return std::pair{rsrp_mw(cell), -cell}; });
  const double margin_db = environment.scenario().users.handover_margin_db;
  if (margin_db == 0) return best;
  const double least_mw = rsrp_mw(best) * to_linear(-margin_db);
  return std::ranges::max(heard.cells(), {}, [&](CellId cell) {
    return rsrp_mw(cell) < least_mw
               ? 0
               : RandomStream{heard.seed_with(environment.key_of(cell)), Purpose::attachment, 0}.uniform();
  });
}

CellSelection cells_beside(const Network& primary) {
  return [&primary](UeId user, const LinkGains& /*heard*/) { return CellId{primary.users[user].cell}; };
}

void attach_users(const SharedDrop& drop, ThreadPool& threads, const LinkObserver& observe) {
  attach_on({drop, primary_carrier, threads}, threads, select_cell, observe);
}

std::vector<CarrierChannel> attach_on_every_carrier(const SharedDrop& drop, ThreadPool& threads) {
  std::vector<CarrierChannel> channels(drop->deployment.cells.size());
  for (const CarrierId carrier : drop->deployment.cells.ids()) {
    Network& primary = channels.front().network;
    channels[carrier] =
        attach_on({drop, carrier, threads}, threads, carrier == primary_carrier ? select_cell : cells_beside(primary));
    if (carrier != primary_carrier) add_coverage(channels[carrier], primary);
  }
  return channels;
}

}  // namespace ltemimo
