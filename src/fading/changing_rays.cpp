// How a changing channel draws a segment's rays, and carries a line of sight from one segment to the next.

#include <algorithm>

#include "fading/changing_channel.hpp"

namespace ltemimo {

/// The segment has no links yet, and the worker has looked around at its start.
void ChangingChannel::trace(UeId id, int number, Worker& worker) {
  const SegmentView own = segment_of(id, number);
  choose_neighbours(id, own.segment.origin, worker);
  UserRays& links = worker.links;
  links.draw_rays(own.segment.number);
  take_gains(id, number, links.heard().gains());
  int ray_slot = own.first_ray_slot;
  for (const CellId cell : links.cells()) {
    SegmentCell& link = own.cells[heard(id).slot_of(cell)];
    link.ray_slot = ray_slot++;
    if (fading_) link.ray_gain = links.write_link(cell, channel_, link.ray_slot);
  }
  own.segment.written_links = fading_;
  write_paths(id, own, links);
}

/// A path does not depend on the cells' antennas. So paths lie in the order of their sites, where a tilt or a handover
/// seldom moves one, and one that is in its place is not written again.
void ChangingChannel::write_paths(UeId id, const SegmentView& own, const UserRays& links) {
  const LinkGains& found = links.heard();
  int used = 0;
  for (std::size_t slot = 0; slot < own.sites.size(); ++slot) {
    const SiteId site = state_.sites[id][slot];
    SegmentSite& at = own.sites[slot];
    const int earlier_slot = at.path_slot;
    at = site.exists() ? SegmentSite{found.offset(site), -1, at.direct_ray} : SegmentSite{};
    if (!site.exists() || links.rays(site) == nullptr) continue;
    at.path_slot = own.first_path_slot + used;
    used += ray_copies(environment_.scenario());
    if (at.path_slot == earlier_slot) continue;
    PathRays* paths = &channel_.paths[at.path_slot];
    links.write_path_for_any_way(site, own.segment.origin - state_.ues[id].dropped_at, paths);
    own.segment.written_paths = std::max(own.segment.written_paths, used);
    const bool direct = environment_.scenario().channel.fading == Fading::clusters && !links.has_own_paths() &&
                        found.path(site).condition() == Condition::los;
    if (direct && !at.direct_ray)
      at.direct_ray = {
          east_rates(*paths)[0], north_rates(*paths)[0], {paths->phases.downlink[0], paths->phases.uplink[0]}};
  }
  write_direct_rays(own);
}

/// Two direct rays of unrelated phases could cancel half way through a cross-fade. So the old one takes the new one's
/// direction without a jump in its phase, and the new one runs a quarter turn ahead of it: their powers then add.
void ChangingChannel::join_direct_rays(UeId id) {
  const SegmentView fresh = segment_of(id, state_.ues[id].newest);
  const SegmentView old = segment_of(id, 1 - state_.ues[id].newest);
  const Stride& stride = channel_.strides[id];
  for (std::size_t site = 0; site < fresh.sites.size(); ++site) {
    std::optional<DirectRay>& before = old.sites[site].direct_ray;
    std::optional<DirectRay>& after = fresh.sites[site].direct_ray;
    if (!before || !after) continue;
    for (const Direction d : directions) {
      before->phases[d] =
          turned(before->phases[d], (before->east_rate - after->east_rate) * stride.east[d].start +
                                        (before->north_rate - after->north_rate) * stride.north[d].start);
      after->phases[d] = turned(before->phases[d], 1U << 30);
    }
    before->east_rate = after->east_rate;
    before->north_rate = after->north_rate;
    if (const int slot = old.sites[site].path_slot; slot >= 0)
      old.segment.written_paths = std::max(old.segment.written_paths, slot + 1 - old.first_path_slot);
  }
  write_direct_rays(old);
  write_direct_rays(fresh);
}

void ChangingChannel::write_direct_rays(const SegmentView& own) {
  for (const auto& [offset, path_slot, ray] : own.sites) {
    if (!ray || path_slot < 0) continue;
    PathRays& path = channel_.paths[path_slot];
    east_rates(path)[0] = ray->east_rate;
    north_rates(path)[0] = ray->north_rate;
    for (const Direction d : directions) path.phases[d][0] = ray->phases[d];
  }
}

}  // namespace ltemimo
