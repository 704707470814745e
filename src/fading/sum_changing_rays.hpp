#pragma once

#include "fading/strides.hpp"
#include "fading/sum_rays.hpp"

namespace ltemimo {

/// The fading stage of a changing channel: the sum of each live segment's rays, at the amplitude and the place that the
/// user has reached. A ray's phase is its wave vector times the user's displacement, which holds on any track.
template <class Real, int UserAntennas, int CellAntennas>
struct SumChangingRays : SumRays<Real, UserAntennas, CellAntennas> {
  using Base = SumRays<Real, UserAntennas, CellAntennas>;
  using Antennas = typename Base::template Antennas<Real>;
  using Base::channel;
  using Base::direction;

  const Stride* strides;
  const LinkBlend* blends;

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, typename Base::Scratch& scratch, int item) const {
    const Sample sample = reinterpret_cast<const Sample*>(this->input + 1)[item / channel.size.links];
    const int rank = item % channel.size.links;
    const std::size_t index = std::size_t{1} * sample.user * channel.size.links + rank;
    const SampleClock clock = channel.clocks[sample.user];
    const Stride& stride = strides[sample.user];
    const float progress = static_cast<float>(clock.tti_of(sample.number) - stride.first_tti) * stride.progress_per_tti;
    const std::uint32_t east = stride.east[direction].at(progress);
    const std::uint32_t north = stride.north[direction].at(progress);

    const auto stored = [&](int prb) -> Antennas& {
      return channel.template response<Real, UserAntennas, CellAntennas>(direction, clock.slot_of(sample.number), rank,
                                                                         prb);
    };
    const int segments = blends[index].count;
    LTEMIMO_ROLLED
    for (int number = 0; number < segments; ++number) {
      const LinkPart& part = blends[index].parts[number];
      ExplicitLink link = channel.links[index];
      link.amplitude.downlink = link.amplitude.uplink =
          part.start[direction] + (part.end[direction] - part.start[direction]) * progress;
      if (channel.identity) {
        return this->for_each_pack(team, [&](int prb) { stored(prb) = this->identity(link); });
      }

      const PathRays& path = channel.paths[part.path];
      const typename Base::Rays rays{path, channel.link_rays[part.rays]};
      const auto doppler = [&](int ray) {
        return Lanes<Real>::load(east_rates(path) + ray) * east + Lanes<Real>::load(north_rates(path) + ray) * north;
      };
      this->find_taps(team, scratch, link, rays, clock.tti_of(sample.number), doppler, rays);
      this->transform(team, scratch, path, stored, number > 0);
    }
  }
};

}  // namespace ltemimo
