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

/// Calls `use(user, survey)` for every user, on any thread and with a survey that no other is using.
template <class Use>
void for_each_user(int users, std::vector<Survey>& surveys, ThreadPool& threads, const Use& use) {
  std::atomic<int> next{0};
  threads.for_ranges(static_cast<int>(surveys.size()), [&](int begin, int /*end*/) {
    for (int user = next++; user < users; user = next++) use(user, surveys[begin]);
  });
}

}  // namespace

ChangingChannel::ChangingChannel(const RadioEnvironment& environment, CarrierChannel& channel, ThreadPool& threads,
                                 const Network* network)
    : environment_{environment},
      channel_{channel},
      settings_{environment.scenario().mobility},
      links_{explicit_links(environment.scenario(), channel.size)},
      fading_{environment.scenario().channel.fading != Fading::identity},
      users_(channel.size.users),
      surveys_(threads.threads(), Survey{environment, links_}) {
  start_network(channel, environment);
  channel.path_count = static_cast<int>(channel.paths.size());
  channel.strides.resize(channel.size.users);
  channel.blends.resize(channel.links.size());
  for_each_user(channel.size.users, surveys_, threads, [&](int number, Survey& survey) {
    MovingUe& user = users_[number];
    Segment& first = user.segments[0];
    first.terminal = environment.users().terminal(number);
    first.ray_gains.resize(channel.size.cells, {1, 1});
    first.origin = user.dropped_at = first.terminal.position;
    first.direct_rays.resize(environment.deployment().sites.size());
    // Users are spread over their first segment, so that every update brings the same work.
    user.renewal_m =
        settings_.segment_m * RandomStream{environment.seed().of(first.terminal.key), Purpose::segments, 0}.uniform();
    trace(number, 0, network == nullptr ? std::nullopt : std::optional{network->users[number].cell}, survey);
    first.written_paths = 0;
    user.gains = user.earlier_gains = first.gains;
    user.steps_log2.resize(first.gains.size());
    user.segments[1] = first;  // For its sizes.
    follow(number, 0, {user.dropped_at, user.dropped_at}, survey.cells().front(), survey);
  });
}

double ChangingChannel::bytes(const Dimensions& size, int sites) {
  const double per_site = sizeof(SitePath) + sizeof(int) + sizeof(std::optional<DirectRay>);
  const double per_cell = sizeof(PerDirection<double>) + sizeof(int) + sizeof(CellGain);
  return size.users * (live_segments * (sites * per_site + size.cells * per_cell) + sizeof(MovingUe) +
                       static_cast<double>(size.links * sizeof(LinkBlend) + size.cells * sizeof(CellGain) * 3));
}

std::size_t ChangingChannel::first_ray_slot(int number, int slot) const {
  return (std::size_t{1} * number * live_segments + slot) * links_;
}

std::size_t ChangingChannel::first_path_slot(int number, int slot) const {
  return (std::size_t{1} * number * live_segments + slot) * (channel_.paths.size() / live_segments / users_.size());
}

void ChangingChannel::update(Tti tti, std::span<const Passage> passages, std::span<const int> serving,
                             ThreadPool& threads, Changes& changes) {
  for_each_user(channel_.size.users, surveys_, threads,
                [&](int user, Survey& survey) { follow(user, tti, passages[user], serving[user], survey); });
  retrace_ = false;

  note_change(changes, channel_.links, channel_.blends, channel_.strides, channel_.distant.downlink.gain,
              channel_.distant.uplink.gain);
  const int copies = ray_copies(environment_.scenario());
  changes.reserve(users_.size() * live_segments * (1 + copies) + 32);
  for (int user = 0; user < channel_.size.users; ++user) {
    for (int slot = 0; slot < live_segments; ++slot) {
      const std::size_t paths = std::exchange(users_[user].segments[slot].written_paths, 0);
      if (paths == 0) continue;
      note_change(changes, std::span{&channel_.paths[first_path_slot(user, slot)], paths});
      for (int copy = 0; copy < copies; ++copy) {
        const LinkRays* first = &channel_.link_rays[first_ray_slot(user, slot) + copy * channel_.link_rays.size() / 2];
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

void ChangingChannel::follow(int number, Tti tti, const Passage& passage, int serving, Survey& survey) {
  MovingUe& user = users_[number];
  channel_.strides[number] = stride(user, tti, passage);
  user.wrap_shift = environment_.deployment().wrap(passage.from + user.wrap_shift) - passage.from;
  user.cross_fades = user.cross_fades && weights(user)[user.newest] < 1;
  for (int slot = 0; slot < live_segments; ++slot) {
    const bool live = slot == user.newest || user.cross_fades;
    if (!live || (!retrace_ && user.segments[slot].ray_slots[serving] >= 0)) continue;
    trace(number, slot, serving, survey);
    move(user.segments[slot], passage.from);
    blend_gains(user);
  }
  if (!user.cross_fades && user.travelled_m >= user.renewal_m) begin_segment(number, passage.from, serving, survey);

  const Segment& newest = user.segments[user.newest];
  const Terminal terminal = environment_.users().moved(newest.terminal, passage.from + user.wrap_shift);
  const int site = environment_.deployment().cells[serving].site;
  const SitePath path =
      environment_.large_scale(site).path(site, terminal, newest.paths[site].offset + (passage.from - newest.origin));
  describe_user(channel_, environment_, number, terminal, serving, path.outdoor_los(), user.gains);

  const Weights start = weights(user);
  user.earlier_gains = user.gains;
  if (const double length_m = (passage.to - passage.from).length(); length_m > 0) {
    user.travelled_m += length_m;
    move(user.segments[user.newest], passage.to);
    blend_gains(user);
  }
  write_links(number, serving, start, weights(user));
}

void ChangingChannel::begin_segment(int number, Point place, int serving, Survey& survey) {
  MovingUe& user = users_[number];
  const Segment& old = user.segments[user.newest];
  user.newest = 1 - user.newest;
  user.cross_fades = true;
  user.renewal_m = user.travelled_m + settings_.segment_m;
  Segment& segment = user.segments[user.newest];
  segment.terminal = environment_.users().moved(old.terminal, place + user.wrap_shift);
  segment.number = old.number + 1;
  segment.start_m = user.travelled_m;
  segment.origin = place;
  std::ranges::fill(segment.direct_rays, std::nullopt);
  trace(number, user.newest, serving, survey);
  join_direct_rays(number);
  for (std::size_t cell = 0; cell < user.gains.size(); ++cell) {
    user.steps_log2[cell] = combine(user.gains[cell], segment.gains[cell],
                                    [](double before, double after) { return std::log2(before / after); });
  }
}

void ChangingChannel::trace(int number, int slot, std::optional<int> serving, Survey& survey) {
  Segment& segment = users_[number].segments[slot];
  survey.take(segment.terminal, serving);
  survey.trace_rays(segment.number);
  segment.paths = survey.paths();
  segment.gains = survey.gains();
  segment.path_slots.assign(segment.paths.size(), -1);
  segment.ray_slots.assign(segment.gains.size(), -1);
  segment.written_paths = 0;
  auto ray_slot = static_cast<int>(first_ray_slot(number, slot));
  for (const int cell : survey.cells()) {
    segment.ray_slots[cell] = ray_slot++;
    if (!fading_) continue;
    segment.ray_gains[cell] = survey.write_link(cell, channel_, segment.ray_slots[cell]);
    const int site = environment_.deployment().cells[cell].site;
    if (segment.path_slots[site] >= 0) continue;
    segment.path_slots[site] = static_cast<int>(first_path_slot(number, slot)) + segment.written_paths;
    PathRays* paths = &channel_.paths[segment.path_slots[site]];
    survey.write_path(site, paths);
    for (int copy = 0; copy < ray_copies(environment_.scenario()); ++copy, ++segment.written_paths)
      couple_to_any_way(*survey.rays(site), paths[copy]);
    const bool direct =
        environment_.scenario().channel.fading == Fading::clusters && segment.paths[site].condition() == Condition::los;
    if (direct && !segment.direct_rays[site])
      segment.direct_rays[site] = {
          east_rates(*paths)[0], north_rates(*paths)[0], {paths->phases.downlink[0], paths->phases.uplink[0]}};
  }
  write_direct_rays(segment);
}

/// Two direct rays of unrelated phases could cancel half way through a cross-fade. So the old one takes the new one's
/// direction without a jump in its phase, and the new one runs a quarter turn ahead of it: their powers then add.
void ChangingChannel::join_direct_rays(int number) {
  MovingUe& user = users_[number];
  Segment& fresh = user.segments[user.newest];
  Segment& old = user.segments[1 - user.newest];
  const Stride& stride = channel_.strides[number];
  for (std::size_t site = 0; site < fresh.paths.size(); ++site) {
    if (!old.direct_rays[site] || !fresh.direct_rays[site]) continue;
    DirectRay& before = *old.direct_rays[site];
    DirectRay& after = *fresh.direct_rays[site];
    for (const Direction d : directions) {
      before.phases[d] = turned(before.phases[d], (before.east_rate - after.east_rate) * stride.east[d].start +
                                                      (before.north_rate - after.north_rate) * stride.north[d].start);
      after.phases[d] = turned(before.phases[d], 1U << 30);
    }
    before.east_rate = after.east_rate;
    before.north_rate = after.north_rate;
    if (old.path_slots[site] >= 0) {
      const auto first = static_cast<int>(first_path_slot(number, 1 - user.newest));
      old.written_paths = std::max(old.written_paths, old.path_slots[site] + 1 - first);
    }
  }
  write_direct_rays(old);
  write_direct_rays(fresh);
}

void ChangingChannel::write_direct_rays(const Segment& segment) {
  for (std::size_t site = 0; site < segment.paths.size(); ++site) {
    const std::optional<DirectRay>& ray = segment.direct_rays[site];
    if (!ray || segment.path_slots[site] < 0) continue;
    PathRays& path = channel_.paths[segment.path_slots[site]];
    east_rates(path)[0] = ray->east_rate;
    north_rates(path)[0] = ray->north_rate;
    for (const Direction d : directions) path.phases[d][0] = ray->phases[d];
  }
}

/// The user keeps to the images of the sites that the segment started with.
void ChangingChannel::move(Segment& segment, Point place) const {
  const Point step = place - segment.origin;
  const Terminal terminal = environment_.users().moved(segment.terminal, segment.terminal.position + step);
  for (const SitePath& start : segment.paths) {
    environment_.find_gains(environment_.large_scale(start.site).path(start.site, terminal, start.offset + step),
                            terminal.antennas, segment.gains);
  }
}

/// From 1 at the newest segment's start to 0 at its end.
double ChangingChannel::step_left(const MovingUe& user) const {
  return std::clamp((user.renewal_m - user.travelled_m) / settings_.segment_m, 0.0, 1.0);
}

/// The gains are those of the place. They step only in a wrapped grid, where a segment starts with another image of a
/// site, and that step is spread over the segment in dB.
void ChangingChannel::blend_gains(MovingUe& user) const {
  const double left = step_left(user);
  const auto with_step = [&](double gain, double step_log2) { return gain * std::exp2(left * step_log2); };
  for (std::size_t cell = 0; cell < user.gains.size(); ++cell)
    user.gains[cell] = combine(user.segments[user.newest].gains[cell], user.steps_log2[cell], with_step);
}

void ChangingChannel::write_links(int number, int serving, const Weights& start, const Weights& end) {
  const MovingUe& user = users_[number];
  const std::size_t first = std::size_t{1} * number * channel_.size.links;
  int used = 1;
  for (int cell = 0; cell < channel_.size.cells; ++cell) {
    const PerDirection<double> noise_mw = environment_.radio(cell).noise_mw;
    LinkBlend blend{};
    PerDirection<double> distant{};
    double uplink_gain = 0;
    const CellGain& before = user.earlier_gains[cell];
    const CellGain& after = user.gains[cell];
    for (int slot = 0; slot < live_segments; ++slot) {
      if (slot != user.newest && !user.cross_fades) continue;
      const Segment& segment = user.segments[slot];
      if (segment.ray_slots[cell] < 0) {
        for (const Direction d : directions)
          distant[d] += (start[slot] * before.mean[d] + end[slot] * after.mean[d]) / 2;
        continue;
      }
      uplink_gain += start[slot] * before.mean.uplink;
      // Identity matrices are not independent, so one carries both powers.
      if (fading_ || blend.count == 0) ++blend.count;
      LinkPart& part = blend.parts[blend.count - 1];
      part.path = segment.path_slots[environment_.deployment().cells[cell].site];
      part.rays = segment.ray_slots[cell];
      for (const Direction d : directions) {
        const auto add_power = [&](float& amplitude, double gain) {
          amplitude = static_cast<float>(std::sqrt(static_cast<double>(amplitude) * amplitude + gain / noise_mw[d]));
        };
        const double in_rays = segment.ray_gains[cell][d];
        add_power(part.start[d], start[slot] * before.mean[d] / in_rays);
        add_power(part.end[d], end[slot] * after.mean[d] / in_rays);
      }
    }
    store_distant_gain(channel_, environment_, number, cell, distant);
    if (blend.count == 0) continue;
    const int rank = cell == serving ? 0 : used++;
    open_link(channel_, environment_, number, rank, cell);
    channel_.blends[first + rank] = blend;
    channel_.uplink_gain[first + rank] = static_cast<float>(uplink_gain / noise_mw.uplink);
  }
  for (; used < channel_.size.links; ++used) {
    channel_.links[first + used].cell = no_cell;
    channel_.blends[first + used].count = 0;
  }
}

}  // namespace ltemimo
