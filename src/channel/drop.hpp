#pragma once

#include <ltemimo/network.hpp>
#include <vector>

#include "channel/channel_view.hpp"
#include "core/buffer.hpp"
#include "core/thread_pool.hpp"

namespace ltemimo {

/// Everything that a drop decides. Jobs only read it.
struct Drop {
  Dimensions size;
  Network network;
  std::vector<SampleClock> clocks;  ///< [user]
  std::vector<Link> links;          ///< [user][link]
  Buffer<LinkRays> link_rays;       ///< [user][link]; empty without fading.
  Buffer<PathRays> paths;           ///< Only the first `path_count` are in use, in no particular order.
  int path_count = 0;
  /// [receiver][transmitter]: the mean gain of each link that is not explicit, over the noise on one PRB in mW.
  /// Empty if there is none, or the direction is off.
  PerDirection<Buffer<float>> distant_gain;
};

/// Drops the users of a resolved scenario, draws their channels and attaches them.
[[nodiscard]] Drop make_drop(const Scenario& scenario, int number, const TimeGrid& grid, ThreadPool& threads);

/// The `network` of the same drop, without the memory that its channel takes.
[[nodiscard]] Network attach_users(const Scenario& scenario, int number, ThreadPool& threads);

/// The most memory that the channel of a `Drop` takes. It is a double, since it may be absurdly large.
[[nodiscard]] double drop_bytes(const Scenario& scenario, const Dimensions& size, int sites);

/// On one PRB at one antenna.
[[nodiscard]] PerDirection<double> prb_noise_mw(const Scenario& scenario);

}  // namespace ltemimo
