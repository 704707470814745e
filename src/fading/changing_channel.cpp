#include "fading/changing_channel.hpp"

#include <algorithm>
#include <atomic>
#include <utility>

#include "fading/populate.hpp"

namespace ltemimo {
namespace {

/// Adds a phase of 2^32 to the turn to each of the four that `PathRays::phases` packs.
std::uint32_t turned(std::uint32_t phases, std::uint32_t by) {
  const std::uint32_t step = (by + (1U << 23)) >> 24;
  std::uint32_t sum = 0;
  for (int shift = 0; shift < 32; shift += 8) sum |= (((phases >> shift) + step) & 0xFFU) << shift;
  return sum;
}

template <class Operation>
CellGain combine(const CellGain& a, const CellGain& b, const Operation& operation) {
  return {.mean = {operation(a.mean.downlink, b.mean.downlink), operation(a.mean.uplink, b.mean.uplink)},
          .measured = operation(a.measured, b.measured)};
}

/// Calls `use(user, links)` for every user, on any thread and with scratch that no other is using.
template <class Use>
void for_each_user(int users, std::vector<UserRays>& scratch, ThreadPool& threads, const Use& use) {
  std::atomic<int> next{0};
  threads.for_ranges(static_cast<int>(scratch.size()), [&](int begin, int /*end*/) {
    for (int user = next++; user < users; user = next++) use(UeId{user}, scratch[begin]);
  });
}

}  // namespace

ChangingChannel::ChangingChannel(const RadioEnvironment& environment, CarrierChannel& channel, MovingUsers state,
                                 std::size_t threads)
    : environment_{environment},
      channel_{channel},
      settings_{environment.scenario().mobility},
      links_{explicit_links(environment.scenario(), channel.size)},
      fading_{environment.scenario().channel.fading != Fading::identity},
      state_{std::move(state)},
      scratch_(threads, UserRays{environment, links_}) {}

ChangingChannel::ChangingChannel(const RadioEnvironment& environment, CarrierChannel& channel, ThreadPool& threads,
                                 const CellSelection& select_cell)
    : ChangingChannel{environment,
                      channel,
                      {channel.size.users, environment.deployment().sites.size(), channel.size.cells},
                      static_cast<std::size_t>(threads.threads())} {
  start_network(channel, environment);
  channel.path_count = static_cast<int>(channel.paths.size());
  channel.strides.resize(channel.size.users);
  channel.blends.resize(channel.links.size());
  for_each_user(channel.size.users, scratch_, threads,
                [&](UeId id, UserRays& links) { start(id, select_cell, links); });
}

ChangingChannel::ChangingChannel(const ChangingChannel& original, const RadioEnvironment& environment,
                                 CarrierChannel& channel)
    : ChangingChannel{environment, channel, original.state_, original.scratch_.size()} {}

double ChangingChannel::bytes(const Dimensions& size, int sites) {
  const auto per_segment =
      static_cast<double>(sites * sizeof(SegmentSite) + size.cells * (sizeof(SegmentCell) + sizeof(CellGain)));
  return size.users * (live_segments * per_segment + sizeof(MovingUe) +
                       static_cast<double>(size.links * sizeof(LinkBlend) + size.cells * sizeof(CellGain) * 3));
}

ChangingChannel::SegmentView ChangingChannel::segment_of(UeId id, int slot) {
  const int row = id * live_segments + slot;
  const auto paths = static_cast<int>(channel_.paths.size() / live_segments / channel_.size.users);
  return {state_.ues[id].segments[slot],
          state_.segment_sites[row],
          state_.segment_cells[row],
          state_.segment_gains[row],
          row * links_,
          row * paths};
}

void ChangingChannel::start(UeId id, const CellSelection& select_cell, UserRays& links) {
  MovingUe& user = state_.ues[id];
  const SegmentView first = segment_of(id, 0);
  const Terminal& terminal = first.segment.terminal = environment_.users().terminal(id);
  first.segment.origin = user.dropped_at = terminal.position;
  // Users are spread over their first segment, so that every update brings the same work.
  user.renewal_m =
      settings_.segment_m * RandomStream{environment_.seed().of(terminal.key), Purpose::segments, 0}.uniform();
  const CellId serving = select_cell(id, links.find_gains(terminal));
  trace(first, serving, links);
  first.segment.written_paths = 0;
  std::ranges::copy(first.gains, state_.gains[id].begin());
  follow(id, 0, {user.dropped_at, user.dropped_at}, serving, links);
}

void ChangingChannel::update(Tti tti, std::span<const Passage> passages, std::span<const CellId> serving,
                             ThreadPool& threads, Changes& changes) {
  for_each_user(channel_.size.users, scratch_, threads,
                [&](UeId id, UserRays& links) { follow(id, tti, passages[id], serving[id], links); });
  state_.retrace = false;

  note_change(changes, channel_.links, channel_.blends, channel_.strides, channel_.distant.downlink.gain,
              channel_.distant.uplink.gain);
  const int copies = ray_copies(environment_.scenario());
  changes.reserve(std::size_t{1} * channel_.size.users * live_segments * (1 + copies) + 32);
  for (const UeId id : state_.ues.ids()) {
    for (int slot = 0; slot < live_segments; ++slot) {
      const SegmentView own = segment_of(id, slot);
      const std::size_t paths = std::exchange(own.segment.written_paths, 0);
      if (paths == 0) continue;
      note_change(changes, std::span{&channel_.paths[own.first_path_slot], paths});
      for (int copy = 0; copy < copies; ++copy) {
        const LinkRays* first = &channel_.link_rays[own.first_ray_slot + copy * channel_.link_rays.size() / 2];
        note_change(changes, std::span{first, static_cast<std::size_t>(links_)});
      }
    }
  }
}

/// sin^2 and cos^2: the segments' rays are independent, so their powers add to the same throughout.
ChangingChannel::Weights ChangingChannel::weights(const MovingUe& user) const {
  const double progress = (user.travelled_m - user.segments[user.newest].start_m) / settings_.cross_fade_m;
  Weights weights{};
  weights[user.newest] = user.cross_fades && progress < 1 ? std::pow(std::sin(progress * std::numbers::pi / 2), 2) : 1;
  weights[1 - user.newest] = 1 - weights[user.newest];
  return weights;
}

Stride ChangingChannel::stride(const MovingUe& user, Tti tti, const Passage& passage) const {
  Passage way{passage.from - user.dropped_at, passage.to - user.dropped_at};
  if (const Terminal& terminal = user.segments[0].terminal; terminal.movement == Movement::none) {
    // Its fading goes on as if it moved.
    const Point per_ms = Point::polar(terminal.speed_kmh / 3600, terminal.heading_deg);
    way = {static_cast<double>(tti) * per_ms, static_cast<double>(tti + settings_.update_ms) * per_ms};
  }
  Stride stride{static_cast<int>(tti), 1 / static_cast<float>(settings_.update_ms), {}, {}};
  for (const Direction d : directions) {
    const double per_m = steps_per_wavelength / wavelength_m(frequencies_ghz(environment_.scenario())[d]);
    const auto steps = [&](double from_m, double to_m) {
      return Steps{static_cast<std::uint32_t>(std::llround(from_m * per_m)),
                   static_cast<float>((to_m - from_m) * per_m)};
    };
    stride.east[d] = steps(way.from.x, way.to.x);
    stride.north[d] = steps(way.from.y, way.to.y);
  }
  return stride;
}

void ChangingChannel::follow(UeId id, Tti tti, const Passage& passage, CellId serving, UserRays& links) {
  MovingUe& user = state_.ues[id];
  channel_.strides[id] = stride(user, tti, passage);
  user.wrap_shift = environment_.deployment().wrap(passage.from + user.wrap_shift) - passage.from;
  user.cross_fades = user.cross_fades && weights(user)[user.newest] < 1;
  for (int slot = 0; slot < live_segments; ++slot) {
    const SegmentView own = segment_of(id, slot);
    const bool live = slot == user.newest || user.cross_fades;
    if (!live || (!state_.retrace && own.cells[serving].ray_slot >= 0)) continue;
    links.find_gains(own.segment.terminal);
    trace(own, serving, links);
    move(own, passage.from);
    blend_gains(id);
  }
  if (!user.cross_fades && user.travelled_m >= user.renewal_m) begin_segment(id, passage.from, serving, links);

  const SegmentView newest = segment_of(id, user.newest);
  const Terminal terminal = environment_.users().moved(newest.segment.terminal, passage.from + user.wrap_shift);
  const SiteId site = environment_.cell(serving).site;
  const SitePath path = environment_.large_scale(site).path(
      site, terminal, newest.sites[site].offset + (passage.from - newest.segment.origin));
  describe_user(channel_, environment_, id, terminal, serving, path.outdoor_los(), state_.gains[id]);

  const Weights start = weights(user);
  std::ranges::copy(state_.gains[id], state_.earlier_gains[id].begin());
  if (const double length_m = (passage.to - passage.from).length(); length_m > 0) {
    user.travelled_m += length_m;
    move(newest, passage.to);
    blend_gains(id);
  }
  write_links(id, serving, start, weights(user));
}

void ChangingChannel::begin_segment(UeId id, Point place, CellId serving, UserRays& links) {
  MovingUe& user = state_.ues[id];
  const Segment& old = user.segments[user.newest];
  user.newest = 1 - user.newest;
  user.cross_fades = true;
  user.renewal_m = user.travelled_m + settings_.segment_m;
  const SegmentView own = segment_of(id, user.newest);
  own.segment = {environment_.users().moved(old.terminal, place + user.wrap_shift), old.number + 1, user.travelled_m,
                 place};
  for (SegmentSite& site : own.sites) site.direct_ray.reset();
  links.find_gains(own.segment.terminal);
  trace(own, serving, links);
  join_direct_rays(id);
  for (const CellId cell : environment_.cells()) {
    state_.steps_log2[id][cell] = combine(state_.gains[id][cell], own.gains[cell],
                                          [](double before, double after) { return std::log2(before / after); });
  }
}

/// `links` has the gains at the segment's start.
void ChangingChannel::trace(const SegmentView& own, CellId serving, UserRays& links) {
  const LinkGains& heard = links.heard();
  LTEMIMO_EXPECT(heard.sites().size() == own.sites.size());
  links.choose_links(serving);
  links.draw_rays(own.segment.number);
  std::ranges::copy(heard.gains(), own.gains.begin());
  for (const SiteId site : heard.sites()) own.sites[site] = {heard.path(site).offset, -1, own.sites[site].direct_ray};
  for (SegmentCell& cell : own.cells) cell.ray_slot = -1;
  int& written_paths = own.segment.written_paths = 0;
  int ray_slot = own.first_ray_slot;
  for (const CellId cell : links.cells()) {
    own.cells[cell].ray_slot = ray_slot++;
    if (!fading_) continue;
    own.cells[cell].ray_gain = links.write_link(cell, channel_, own.cells[cell].ray_slot);
    const SiteId site = environment_.cell(cell).site;
    SegmentSite& at = own.sites[site];
    if (at.path_slot >= 0) continue;
    at.path_slot = own.first_path_slot + written_paths;
    PathRays* paths = &channel_.paths[at.path_slot];
    links.write_path(site, paths);
    for (int copy = 0; copy < ray_copies(environment_.scenario()); ++copy, ++written_paths)
      couple_to_any_way(*links.rays(site), paths[copy]);
    const bool direct =
        environment_.scenario().channel.fading == Fading::clusters && heard.path(site).condition() == Condition::los;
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

/// The user keeps to the images of the sites that the segment started with.
void ChangingChannel::move(const SegmentView& own, Point place) const {
  const Point step = place - own.segment.origin;
  const Terminal terminal = environment_.users().moved(own.segment.terminal, own.segment.terminal.position + step);
  for (const SiteId site : environment_.deployment().sites.ids()) {
    environment_.find_gains(environment_.large_scale(site).path(site, terminal, own.sites[site].offset + step),
                            terminal.antennas, own.gains);
  }
}

/// The gains are those of the place. They step only in a wrapped grid, where a segment starts with another image of a
/// site, and that step is spread over the segment in dB.
void ChangingChannel::blend_gains(UeId id) {
  const MovingUe& user = state_.ues[id];
  const double left = std::clamp((user.renewal_m - user.travelled_m) / settings_.segment_m, 0.0, 1.0);
  const auto with_step = [&](double gain, double step_log2) { return gain * std::exp2(left * step_log2); };
  const std::span<const CellGain> newest = segment_of(id, user.newest).gains;
  for (const CellId cell : environment_.cells())
    state_.gains[id][cell] = combine(newest[cell], state_.steps_log2[id][cell], with_step);
}

void ChangingChannel::write_links(UeId id, CellId serving, const Weights& start, const Weights& end) {
  const MovingUe& user = state_.ues[id];
  const std::array<SegmentView, live_segments> segments{segment_of(id, 0), segment_of(id, 1)};
  const std::size_t first = std::size_t{1} * id * channel_.size.links;
  // Links go by their strength at the newest segment's start, and those that only the older one has come last.
  const SegmentView& newest = segments[user.newest];
  int used = 0;
  int next_of_older = links_;
  const auto rank_of = [&](CellId cell) {
    const int slot = newest.cells[cell].ray_slot;
    if (slot < 0) return next_of_older++;
    return cell == serving ? 0 : slot - newest.first_ray_slot + (slot < newest.cells[serving].ray_slot ? 1 : 0);
  };
  for (const CellId cell : environment_.cells()) {
    const PerDirection<double> noise_mw = environment_.cell(cell).noise_mw;
    LinkBlend blend{};
    PerDirection<double> distant{};
    double uplink_gain = 0;
    const CellGain& before = state_.earlier_gains[id][cell];
    const CellGain& after = state_.gains[id][cell];
    for (int slot = 0; slot < live_segments; ++slot) {
      if (slot != user.newest && !user.cross_fades) continue;
      const SegmentCell& link = segments[slot].cells[cell];
      if (link.ray_slot < 0) {
        for (const Direction d : directions)
          distant[d] += (start[slot] * before.mean[d] + end[slot] * after.mean[d]) / 2;
        continue;
      }
      uplink_gain += start[slot] * before.mean.uplink;
      // Identity matrices are not independent, so one carries both powers.
      if (fading_ || blend.count == 0) ++blend.count;
      LinkPart& part = blend.parts[blend.count - 1];
      part.path = segments[slot].sites[environment_.cell(cell).site].path_slot;
      part.rays = link.ray_slot;
      for (const Direction d : directions) {
        const auto add_power = [&](float& amplitude, double gain) {
          amplitude = static_cast<float>(std::sqrt(static_cast<double>(amplitude) * amplitude + gain / noise_mw[d]));
        };
        add_power(part.start[d], start[slot] * before.mean[d] / link.ray_gain[d]);
        add_power(part.end[d], end[slot] * after.mean[d] / link.ray_gain[d]);
      }
    }
    store_distant_gain(channel_, environment_, id, cell, distant);
    if (blend.count == 0) continue;
    const int rank = rank_of(cell);
    channel_.links[first + used++].rank_by_site = rank;
    open_link(channel_, environment_, id, rank, cell);
    channel_.blends[first + rank] = blend;
    channel_.uplink_gain[first + rank] = static_cast<float>(uplink_gain / noise_mw.uplink);
  }
  for (; used < channel_.size.links; ++used) {
    channel_.links[first + used].cell = no_cell;
    channel_.links[first + used].rank_by_site = used;
    channel_.blends[first + used].count = 0;
  }
}

}  // namespace ltemimo
