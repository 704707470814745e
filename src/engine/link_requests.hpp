#pragma once

#include <ltemimo/channel.hpp>
#include <vector>

#include "fading/lone_link.hpp"
#include "phy/scene.hpp"

namespace ltemimo {

class SimulatedDrop;

/// A link whose matrices a driver has asked for.
struct LinkRequest {
  const Scene* scene;
  UeId user;
  CellId cell;

  [[nodiscard]] LoneLink link() const {
    return {scene->environment(), scene->channel(), scene->changing(), user, cell};
  }
  /// The fading stage's matrices are over this.
  [[nodiscard]] float noise_amplitude(Direction direction) const {
    return static_cast<float>(std::sqrt(scene->environment().cell(cell).noise_mw[direction]));
  }
};

struct LinkRequests {
  Direction direction;
  ChannelShape shape;
  std::vector<LinkRequest> links;
};

/// For the latest TTI before `now`, or else the first. @throws InputError
[[nodiscard]] LinkRequests request_links(const SimulatedDrop& drop, std::span<const Link> links, Tti now);

}  // namespace ltemimo
