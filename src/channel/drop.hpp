#pragma once

#include <functional>
#include <ltemimo/network.hpp>
#include <span>
#include <vector>

#include "channel/channel_view.hpp"
#include "channel/coupling.hpp"
#include "core/buffer.hpp"
#include "core/thread_pool.hpp"

namespace ltemimo {

/// Everything that a drop decides. Jobs only read it.
struct Drop {
  Dimensions size;
  Network network;
  std::vector<SampleClock> clocks;  ///< [user]
  std::vector<Link> links;          ///< [user][link]
  Buffer<LinkRays> link_rays;       ///< [user][link]; empty without fading, and twice over for a delay line.
  Buffer<PathRays> paths;           ///< Only the first `path_count` are in use, in no particular order.
  int path_count = 0;
  /// [receiver][transmitter]: the mean gain of each link that is not explicit, over the noise on one PRB in mW.
  /// Empty if there is none, or the direction is off.
  PerDirection<Buffer<float>> distant_gain;
  std::vector<float> uplink_gain;  ///< [user][link]: the same for the explicit ones.
};

/// Drops the users of a resolved scenario, draws their channels and attaches them.
[[nodiscard]] Drop make_drop(const Scenario& scenario, int number, const TimeGrid& grid, ThreadPool& threads);

/// A user that has just attached, and its path to its cell.
struct ServingLink {
  int number;
  const User& user;
  const Terminal& terminal;
  const Cell& cell;
  const CellAntenna& antenna;
  const SitePath& path;
  const Multipath* rays;  ///< Null without fading.
  double sir_db;          ///< The geometry without noise.
};

/// It is called on any thread.
using LinkObserver = std::function<void(const ServingLink&)>;

/// The `network` of the same drop, without the memory that its channel takes.
Network attach_users(const Scenario& scenario, int number, ThreadPool& threads, const LinkObserver& observe = {});

/// [cell]: the interference that other cells' users cause at its first antenna, over the noise and averaged over the
/// fading, if each user sends `prb_mw[user]` on every PRB.
[[nodiscard]] std::vector<double> mean_uplink_interference(const Drop& drop, std::span<const double> prb_mw);

/// The most memory that the channel of a `Drop` takes. It is a double, since it may be absurdly large.
[[nodiscard]] double drop_bytes(const Scenario& scenario, const Dimensions& size, int sites);

/// On one PRB at one antenna.
[[nodiscard]] PerDirection<double> prb_noise_mw(const Scenario& scenario);

}  // namespace ltemimo
