#pragma once

// The stages of each kind of job, in order, for any launcher. core/stage.hpp says what a launcher is.

#include "channel/fading.hpp"
#include "core/stage.hpp"
#include "phy/decode.hpp"
#include "phy/interference.hpp"
#include "phy/measure.hpp"

namespace ltemimo {

/// Calls `use<Many, Few>()` with the given antenna counts: up to 4 x 4, or 8 x 1.
template <class Use>
void with_antennas(int many, int few, const Use& use) {
  const auto try_each = [&]<int Few, int... Many>() {
    ((many == Many && few == Few ? use.template operator()<Many, Few>() : void()), ...);
  };
  try_each.template operator()<1, 1, 2, 4, 8>();
  try_each.template operator()<2, 1, 2, 4>();
  try_each.template operator()<4, 1, 2, 4>();
}

template <class Launcher>
void launch_fading(const Launcher& launcher, const ChannelView& channel, const FadingHeader* input, int max_samples) {
  for (const Direction direction : directions) {
    if (!channel.size.enabled[direction]) continue;
    const LinkAntennas antennas = channel.size.antennas[direction];
    ChannelView own = channel;
    if (direction == Direction::uplink && channel.own_uplink_rays)
      own.link_rays += std::size_t{1} * channel.size.users * channel.size.links;
    with_antennas(antennas.cell, antennas.user, [&]<int AtCell, int AtUser>() {
      launcher.run(SumRays<typename Launcher::Real, AtUser, AtCell>{own, direction, input},
                   max_samples * channel.size.links);
    });
  }
}

/// The same in both directions.
template <class Launcher>
void launch_receivers(const Launcher& launcher, const JobView& job) {
  using Real = typename Launcher::Real;
  const Dimensions& size = job.channel.size;
  with_antennas(size.rx_antennas(job.direction), size.tx_antennas(job.direction), [&]<int Rx, int Tx>() {
    launcher.run(Radiate<Real, Tx>{job}, size.transmitters(job.direction));
    if (size.has_distant_links()) {
      launcher.multiply({job.distant_gain, job.workspace.tx_mw, job.workspace.distant, size.receivers(job.direction),
                         size.transmitters(job.direction), padded_prbs(size.carrier)});
    }
    launcher.run(SumInterference<Real, Rx, Tx>{job}, size.receivers(job.direction) * tile_count(size.carrier));
    launcher.run(Decode<Real, Rx, Tx>{job}, size.users);
  });
}

/// Follows `launch_receivers`.
template <class Launcher>
void launch_measurements(const Launcher& launcher, const JobView& job, const JobShape& shape) {
  using Real = typename Launcher::Real;
  const Dimensions& size = job.channel.size;
  with_antennas(size.rx_antennas(job.direction), size.tx_antennas(job.direction), [&]<int Rx, int Tx>() {
    if (!job.downlink()) {
      launcher.run(Sound<Real, Rx>{job}, shape.capacity().measured);
    } else if constexpr (Rx <= max_ports) {
      launcher.run(ReportCsi<Real, Rx, Tx>{job}, shape.capacity().measured);
    }
  });
}

}  // namespace ltemimo
