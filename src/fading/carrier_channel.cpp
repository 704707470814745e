#include "fading/carrier_channel.hpp"

#include <algorithm>

#include "fading/moving_users.hpp"
#include "scenario/population.hpp"

namespace ltemimo {
namespace {

struct ArraySizes {
  std::size_t links;
  std::size_t link_rays;
  std::size_t paths;
  PerDirection<std::size_t> distant_gains;
};

ArraySizes array_sizes(const Scenario& scenario, const Dimensions& size, int sites) {
  const std::size_t users = size.users;
  const std::size_t fading_users = scenario.channel.fading == Fading::identity ? 0 : users;
  const std::size_t copies = fading_users * ray_copies(scenario) * (channel_changes(scenario) ? live_segments : 1);
  const int links = explicit_links(scenario, size);
  const auto distant = [&](Direction d) { return size.enabled[d] ? DistantRows{size, d}.gains(size) : 0; };
  return {users * size.links,
          copies * links,
          copies * std::min(links, sites),
          {distant(Direction::downlink), distant(Direction::uplink)}};
}

}  // namespace

double channel_bytes(const Scenario& scenario, const Dimensions& size, int sites) {
  const ArraySizes sizes = array_sizes(scenario, size, sites);
  const auto bytes = [](std::size_t count, std::size_t each) {
    return static_cast<double>(count) * static_cast<double>(each);
  };
  return bytes(sizes.links, sizeof(ExplicitLink) + sizeof(float)) + bytes(sizes.link_rays, sizeof(LinkRays)) +
         bytes(sizes.paths, sizeof(PathRays)) +
         bytes(sizes.distant_gains.downlink + sizes.distant_gains.uplink, sizeof(float)) +
         bytes(sites, LargeScale::bytes_per_site) +
         (channel_changes(scenario) ? MovingUsers::bytes(size, sites) + bytes(sizes.links, sizeof(LinkBlend)) : 0);
}

CarrierChannel make_empty_channel(const RadioEnvironment& environment, const TimeGrid& grid) {
  const Scenario& scenario = environment.scenario();
  CarrierChannel channel;
  channel.size = dimensions_of(scenario);
  const ArraySizes sizes = array_sizes(scenario, channel.size, environment.deployment().sites.size());
  channel.links.resize(sizes.links);
  channel.uplink_gain.resize(sizes.links);
  channel.link_rays = Buffer<LinkRays>{sizes.link_rays};
  channel.paths = Buffer<PathRays>{sizes.paths};
  for (const Direction d : directions) channel.distant[d].gain = Buffer<float>{sizes.distant_gains[d]};
  for (int user = 0, slot = 0; user < channel.size.users; ++user)
    slot += channel.clocks.emplace_back(grid.clock(user, slot)).slots;
  return channel;
}

}  // namespace ltemimo
