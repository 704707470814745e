#pragma once

#include <functional>
#include <ltemimo/network.hpp>
#include <span>
#include <vector>

#include "core/archive.hpp"
#include "core/buffer.hpp"
#include "core/thread_pool.hpp"
#include "fading/channel_view.hpp"
#include "fading/control_impairments.hpp"
#include "fading/coupling.hpp"
#include "fading/distant_links.hpp"
#include "fading/strides.hpp"
#include "propagation/coverage_rule.hpp"
#include "propagation/radio_environment.hpp"

namespace ltemimo {

/// The strongest other cell of a user's site.
struct Rival {
  CellId cell{};     ///< If there is one.
  float relief = 1;  ///< What the user's geometry is multiplied by while that cell sends CRS alone.
};

/// What a carrier is to a user.
struct Role {
  enum Kind : std::uint8_t { none, secondary, primary };

  Kind kind = primary;
  float downlink_share = 1;  ///< Of the bits that its category takes in a TTI.

  [[nodiscard]] bool carries(Direction direction) const {
    return kind == primary || (kind == secondary && direction == Direction::downlink);
  }
};

/// One carrier's users and explicit links, with their rays. Jobs only read it.
struct CarrierChannel {
  Dimensions size;
  Network network;
  std::vector<SampleClock> clocks;  ///< [user]
  std::vector<ExplicitLink> links;  ///< [user][link]
  Buffer<LinkRays> link_rays;       ///< [user][link]; empty without fading, and twice over for a delay line.
  Buffer<PathRays> paths;           ///< Only the first `path_count` are in use, in no particular order.
  int path_count = 0;
  PerDirection<DistantLinks> distant;
  std::vector<float> uplink_gain;           ///< [user][link]: the mean gain, over the noise on one PRB in mW.
  std::vector<Rival> rivals;                ///< [user]
  std::vector<ControlImpairments> control;  ///< [user]
  std::optional<CoverageRule> coverage_rule;
  std::vector<PerDirection<bool>> covered;  ///< [user], on this carrier, like the next.
  std::vector<Role> roles;
  std::vector<Stride> strides;         ///< [user]; empty unless the channel changes, like the next.
  std::vector<LinkBlend> blends;       ///< [user][link]
  std::vector<Neighbours> neighbours;  ///< [user]; empty if the channel changes.

  /// Of a channel that changes, but for its cells.
  void transfer(Archive& archive) {
    archive(network.users, clocks, links, link_rays, paths, distant, uplink_gain, rivals, control, covered, roles,
            strides, blends);
  }
};

/// With room for its links, and nothing in it.
[[nodiscard]] CarrierChannel make_empty_channel(const RadioEnvironment& environment, const TimeGrid& grid);

/// A user that has just attached, and its path to its cell.
struct ServingLink {
  UeId number;
  const User& user;
  const Terminal& terminal;
  const ActiveCell& cell;
  const SitePath& path;
  const Multipath* rays;  ///< Null without fading.
  double sir_db;          ///< The geometry without noise.
};

/// It is called on any thread.
using LinkObserver = std::function<void(const ServingLink&)>;

/// The most memory that a `CarrierChannel` takes. It is a double, since it may be absurdly large.
[[nodiscard]] double channel_bytes(const Scenario& scenario, const Dimensions& size, int sites);

}  // namespace ltemimo
