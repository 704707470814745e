#pragma once

#include "fading/strides.hpp"
#include "fading/sum_rays.hpp"

namespace ltemimo {

/// The fading stage of a changing channel: the sum of each live segment's rays, at the amplitude and the place that the
/// user has reached. A ray's phase is its wave vector times the user's displacement, which holds on any track.
/// The outer samples of a spline lie beyond the update's span, where the user goes straight on.
template <class Real, int UserAntennas, int CellAntennas>
struct SumChangingRays : SumRays<Real, UserAntennas, CellAntennas> {
  using Base = SumRays<Real, UserAntennas, CellAntennas>;

  using Base::channel;
  using Base::direction;

  PerDrop<const Stride> strides;
  PerDrop<const LinkBlend> blends;

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, typename Base::Scratch& scratch, int item) const {
    const Sample sample = this->list.samples[item / channel.size.links];
    if (sample.user == Sample::nobody) return;
    const std::size_t first = std::size_t{1} * sample.user * channel.size.links;
    const int rank = channel.links[first + item % channel.size.links].rank_by_site;
    const std::size_t index = first + rank;
    const SampleClock clock = channel.clocks[sample.user];
    const Stride& stride = strides[sample.user];
    const float progress = static_cast<float>(clock.tti_of(sample.number) - stride.first_tti) * stride.progress_per_tti;
    const std::uint32_t east = stride.east[direction].at(progress);
    const std::uint32_t north = stride.north[direction].at(progress);

    const float progress_per_sample = static_cast<float>(clock.spacing_ms()) * stride.progress_per_tti;
    const std::uint32_t east_step = stride.east[direction].gained_in(progress_per_sample);
    const std::uint32_t north_step = stride.north[direction].gained_in(progress_per_sample);

    const int segments = blends[index].count;
    LTEMIMO_ROLLED
    for (int number = 0; number < segments; ++number) {
      const LinkPart& part = blends[index].parts[number];
      ExplicitLink link = channel.links[index];
      link.amplitude.downlink = link.amplitude.uplink =
          part.start[direction] + (part.end[direction] - part.start[direction]) * progress;
      const auto to = this->destination(clock.slot_of(sample.number), rank, number > 0);
      if (channel.identity) return this->write_identity(team, link, to);

      const PathRays& path = channel.paths[part.path];
      const typename Base::Rays rays{path, channel.link_rays[part.rays]};
      const auto doppler = [&](int ray) {
        const auto east_rate = Lanes<Real>::load(east_rates(path) + ray);
        const auto north_rate = Lanes<Real>::load(north_rates(path) + ray);
        return typename Base::Doppler{east_rate * east + north_rate * north,
                                      east_rate * east_step + north_rate * north_step};
      };
      this->find_taps(team, scratch, link, rays, {clock.tti_of(sample.number), clock.on_demand()}, doppler, rays);
      this->transform(team, scratch, path, to);
    }
  }
};

}  // namespace ltemimo
