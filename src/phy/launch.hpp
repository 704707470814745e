#pragma once

// The stages of each kind of job, in order, for any launcher. core/stage.hpp says what a launcher is.

#include "channel/fading.hpp"
#include "core/stage.hpp"
#include "phy/decode.hpp"
#include "phy/interference.hpp"
#include "phy/measure.hpp"

namespace ltemimo {

template <class Launcher>
void launch_fading(const Launcher& launcher, const ChannelView& channel, const FadingHeader* input, int max_samples) {
  using Real = typename Launcher::Real;
  const int max_items = max_samples * channel.size.links;
  for (const Direction direction : directions) {
    if (!channel.size.enabled[direction]) continue;
    const LinkAntennas antennas = channel.size.antennas[direction];
    with_constant<1, 2, 4>(antennas.user, [&](auto user) {
      with_constant<1, 2, 4, 8>(antennas.cell, [&](auto cell) {
        if constexpr (decltype(cell)::value <= max_ports || decltype(user)::value == 1) {
          launcher.run(SumRays<Real, decltype(user)::value, decltype(cell)::value>{channel, direction, input},
                       max_items);
        }
      });
    });
  }
}

/// What both directions do.
template <int Rx, int Tx, class Launcher>
void launch_reception(const Launcher& launcher, const JobView& job, const JobShape& shape) {
  using Real = typename Launcher::Real;
  const Dimensions& size = job.channel.size;
  launcher.run(Radiate<Real, Tx>{job}, size.transmitters(job.direction));
  if (size.has_distant_links()) {
    launcher.multiply({job.distant_gain, job.workspace.tx_mw, job.workspace.distant, size.receivers(job.direction),
                       size.transmitters(job.direction), padded_prbs(size.carrier)});
  }
  launcher.run(SumInterference<Real, Rx, Tx>{job}, shape.max_listeners() * tile_count(size.carrier));
  launcher.run(Decode<Real, Rx, Tx>{job}, shape.capacity().transmissions);
}

template <class Launcher>
void launch_receivers(const Launcher& launcher, const JobView& job, const JobShape& shape) {
  const int rx_antennas = job.channel.size.rx_antennas(job.direction);
  if (!job.downlink()) {
    return with_constant<1, 2, 4, 8>(rx_antennas,
                                     [&](auto rx) { launch_reception<decltype(rx)::value, 1>(launcher, job, shape); });
  }
  with_constant<1, 2, 4>(rx_antennas, [&](auto rx) {
    with_constant<1, 2, 4>(job.channel.size.tx_antennas(job.direction), [&](auto tx) {
      launch_reception<decltype(rx)::value, decltype(tx)::value>(launcher, job, shape);
    });
  });
}

/// Follows `launch_receivers`.
template <class Launcher>
void launch_measurements(const Launcher& launcher, const JobView& job, const JobShape& shape) {
  using Real = typename Launcher::Real;
  const int rx_antennas = job.channel.size.rx_antennas(job.direction);
  const int max_items = shape.capacity().measured;
  if (!job.downlink()) {
    return with_constant<1, 2, 4, 8>(rx_antennas,
                                     [&](auto rx) { launcher.run(Sound<Real, decltype(rx)::value>{job}, max_items); });
  }
  with_constant<1, 2, 4>(rx_antennas, [&](auto rx) {
    with_constant<1, 2, 4>(job.channel.size.tx_antennas(job.direction), [&](auto tx) {
      launcher.run(ReportCsi<Real, decltype(rx)::value, decltype(tx)::value>{job}, max_items);
    });
  });
}

}  // namespace ltemimo
