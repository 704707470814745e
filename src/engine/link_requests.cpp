#include "engine/link_requests.hpp"

#include "core/require_range.hpp"
#include "engine/simulated_drop.hpp"

namespace ltemimo {
namespace {

const Scene& scene_of(const SimulatedDrop& drop, const Link& link) {
  require_range("The user", link.user, 0, std::ssize(drop.network().users) - 1);
  require_range("The cell's number", link.cell, 0, std::ssize(drop.network().cells) - 1);
  require_range("The link's secondary carrier", link.secondary_carrier, 0,
                static_cast<int>(drop.scenario().secondary_carrier.size()));
  const Scene& scene = *drop.scenes()[drop.drop().place_of_cell(link.cell).carrier + link.secondary_carrier];
  if (!scene.channel().size.enabled[link.direction])
    throw InputError{fmt::format("Cell {} has no {} on that carrier.", link.cell, name_of(link.direction))};
  return scene;
}

}  // namespace

LinkRequests request_links(const SimulatedDrop& drop, std::span<const Link> links, Tti now) {
  require_range("The number of links", std::ssize(links), 1, 1'000'000);
  LinkRequests requests{links.front().direction, {std::max<Tti>(now - 1, 0), static_cast<int>(links.size())}, {}};
  ChannelShape& shape = requests.shape;
  for (const Link& link : links) {
    if (link.direction != requests.direction)
      throw InputError{"The links have both directions. Ask for each by itself."};
    const Scene& scene = scene_of(drop, link);
    const Dimensions& size = scene.channel().size;
    shape.prbs = std::max(shape.prbs, size.carrier.prbs);
    shape.receive_antennas = std::max(shape.receive_antennas, size.rx_antennas(link.direction));
    shape.transmit_antennas = std::max(shape.transmit_antennas, size.tx_antennas(link.direction));
    requests.links.push_back({&scene, UeId{link.user}, drop.drop().place_of_cell(link.cell).cell});
  }
  return requests;
}

}  // namespace ltemimo
