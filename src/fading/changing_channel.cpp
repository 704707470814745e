#include "fading/changing_channel.hpp"

#include <algorithm>
#include <atomic>
#include <cstring>
#include <utility>

#include "fading/populate.hpp"

namespace ltemimo {
namespace {

template <class Operation>
CellGain combine(const CellGain& a, const CellGain& b, const Operation& operation) {
  return {.mean = {operation(a.mean.downlink, b.mean.downlink), operation(a.mean.uplink, b.mean.uplink)},
          .measured = operation(a.measured, b.measured)};
}

/// In any bit.
template <class T>
bool differ(std::span<T> a, std::span<T> b) {
  return std::memcmp(a.data(), b.data(), a.size_bytes()) != 0;
}

}  // namespace

ChangingChannel::ChangingChannel(const GainSolver& solver, CarrierChannel& channel, MovingUsers state, int threads)
    : environment_{solver.environment()},
      channel_{channel},
      settings_{environment_.scenario().mobility},
      links_{explicit_links(environment_.scenario(), channel.size)},
      fading_{environment_.scenario().channel.fading != Fading::identity},
      wave_{solver.wave()},
      state_{std::move(state)},
      stale_(channel.size.users),
      relinked_(channel.size.users) {
  const int sites = std::min(environment_.deployment().sites.size(), channel.size.neighbours);
  workers_.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    workers_.push_back({{solver, thread, links_},
                        {environment_, channel.size.neighbours},
                        std::vector<CellGain>(channel.size.cells),
                        {},
                        {solver, thread, sites},
                        {solver, thread, wave_ + sites},
                        {},
                        std::vector<ExplicitLink>(channel.size.links),
                        std::vector<LinkBlend>(channel.size.links)});
    workers_.back().kept_sites.reserve(1 + live_segments * links_);
    workers_.back().under_way.reserve(wave_);
  }
}

/// Calls `use(user, worker)` for every user, on any thread and with a worker that no other is using.
template <class Use>
void ChangingChannel::for_each_user(ThreadPool& threads, const Use& use) {
  const UserBatches batches{channel_.size.users};
  std::atomic<int> next{0};
  threads.for_ranges(static_cast<int>(workers_.size()), [&](int begin, int /*end*/) {
    for (int batch = next++; batch < batches.count(); batch = next++) {
      for (int user = batches.first_user(batch); user < batches.first_user(batch + 1); ++user)
        use(UeId{user}, workers_[begin]);
    }
    arrive(workers_[begin]);
  });
}

ChangingChannel::ChangingChannel(const GainSolver& solver, CarrierChannel& channel, ThreadPool& threads,
                                 const CellSelection& select_cell)
    : ChangingChannel{
          solver, channel, {channel.size, solver.environment().deployment().sites.size()}, threads.threads()} {
  start_network(channel, environment_);
  channel.path_count = static_cast<int>(channel.paths.size());
  channel.strides.resize(channel.size.users);
  channel.blends.resize(channel.links.size());
  for_each_user(threads, [&](UeId id, Worker& /*worker*/) {
    Segment& first = state_.ues[id].segments[0];
    first.terminal = environment_.users().terminal(id);
    first.origin = state_.ues[id].dropped_at = first.terminal.position;
  });
  if (channel.size.districts > 1) {
    std::vector<Point> positions(channel.size.users);
    std::ranges::transform(state_.ues, positions.begin(), &MovingUe::dropped_at);
    state_.districts.emplace(channel.size, environment_, positions);
  }
  for_each_user(threads, [&](UeId id, Worker& worker) { start(id, select_cell, worker); });
  if (state_.districts) state_.districts->write_sums(channel);
}

ChangingChannel::ChangingChannel(const ChangingChannel& original, const GainSolver& solver, CarrierChannel& channel)
    : ChangingChannel{solver, channel, original.state_, original.threads()} {}

ChangingChannel::SegmentView ChangingChannel::segment_of(UeId id, int number) {
  const int row = id * live_segments + number;
  const auto paths = static_cast<int>(channel_.paths.size() / live_segments / channel_.size.users);
  return {state_.ues[id].segments[number],
          state_.segment_sites[row],
          state_.segment_cells[row],
          state_.segment_gains[row],
          row * links_,
          row * paths};
}

void ChangingChannel::start(UeId id, const CellSelection& select_cell, Worker& worker) {
  MovingUe& user = state_.ues[id];
  const SegmentView first = segment_of(id, 0);
  const Terminal& terminal = first.segment.terminal;
  // Users are spread over their first segment, so that every update brings the same work.
  user.renewal_m =
      settings_.segment_m * RandomStream{environment_.seed().of(terminal.key), Purpose::segments, 0}.uniform();
  const CellId serving = select_cell(id, worker.links.find_gains(terminal));
  worker.links.choose_links(serving);
  if (state_.districts) {
    state_.districts->count_in_shares(id, worker.links);
  } else {
    std::ranges::copy(worker.links.heard().all().cells, state_.cells[id].begin());
    std::ranges::copy(worker.links.heard().sites(), state_.sites[id].begin());
  }
  trace(id, 0, worker);
  first.segment.written_paths = 0;
  first.segment.written_links = false;
  std::ranges::copy(first.gains, state_.gains[id].begin());
  follow(id, 0, {user.dropped_at, user.dropped_at}, serving, worker);
}

/// To the start of its passage.
void ChangingChannel::turn_back(UeId id) {
  state_.ues[id].travelled_m = state_.ues[id].set_out_m;
  std::ranges::copy(state_.earlier_gains[id], state_.gains[id].begin());
}

/// It starts a segment there that has no links yet, and no cross-fade.
void ChangingChannel::jump(UeId id, Point place) {
  MovingUe& user = state_.ues[id];
  const SegmentView own = segment_of(id, user.newest);
  own.segment = {environment_.users().moved(own.segment.terminal, place + user.wrap_shift), own.segment.number + 1,
                 user.travelled_m, place};
  user.jumps = user.cross_fades = false;
  user.renewal_m = user.travelled_m + settings_.segment_m;
  std::ranges::fill(own.sites, SegmentSite{});
  std::ranges::fill(own.cells, SegmentCell{});
  std::ranges::fill(state_.steps_log2[id], CellGain{});
}

void ChangingChannel::update(Tti tti, bool again, std::span<const Passage> passages, std::span<const CellId> serving,
                             ThreadPool& threads, Changes& changes) {
  // A user that jumps may leave its district far behind.
  state_.redivide = state_.redivide || (!again && has_outgrown_districts()) ||
                    (state_.districts && std::ranges::any_of(state_.ues, &MovingUe::jumps));
  if (state_.redivide) {
    std::vector<Point> positions;
    for (const UeId id : state_.ues.ids()) {
      positions.push_back(environment_.deployment().wrap(passages[id].from + state_.ues[id].wrap_shift));
      state_.ues[id].divided_m = state_.ues[id].travelled_m;
    }
    state_.districts.emplace(channel_.size, environment_, positions);
  }
  std::ranges::fill(relinked_, 0);
  for_each_user(threads, [&](UeId id, Worker& worker) {
    const MovingUe& user = state_.ues[id];
    const bool keeps_links =
        !state_.retrace && !state_.redivide && !user.jumps && serving[id] == channel_.network.users[id].cell;
    if (again && keeps_links && !state_.adjusted) return;
    if (keeps_links && user.rests && (passages[id].to - passages[id].from).length() == 0)
      return rest(id, tti, passages[id]);
    if (again) turn_back(id);
    follow(id, tti, passages[id], serving[id], worker);
  });
  if (state_.redivide) {
    state_.districts.value().write_sums(channel_);
    for (const Direction d : directions)
      note_change(changes, channel_.distant[d].terms, channel_.distant[d].first_term);
  }
  state_.retrace = state_.redivide = state_.adjusted = false;

  note_changes(changes);
}

void ChangingChannel::note_changes(Changes& changes) {
  const int copies = ray_copies(environment_.scenario());
  changes.reserve(std::size_t{1} * channel_.size.users * (live_segments * (1 + copies) + 1) + 32);
  note_change(changes, channel_.strides, channel_.distant.downlink.gain, channel_.distant.uplink.gain);
  for (auto first = std::ranges::find(relinked_, 1); first != relinked_.end();) {
    const auto end = std::find(first, relinked_.end(), 0);
    const auto rows = [&](const auto& all) {
      return std::span{all}.subspan((first - relinked_.begin()) * channel_.size.links,
                                    (end - first) * channel_.size.links);
    };
    note_change(changes, rows(channel_.links), rows(channel_.blends));
    first = std::find(end, relinked_.end(), 1);
  }
  for (const UeId id : state_.ues.ids()) {
    for (int number = 0; number < live_segments; ++number) {
      const SegmentView own = segment_of(id, number);
      const std::size_t paths = std::exchange(own.segment.written_paths, 0);
      const bool links = std::exchange(own.segment.written_links, false);
      if (paths > 0 || links) stale_[id] = 1;
      note_change(changes, std::span{channel_.paths.data() + own.first_path_slot, paths});
      for (int copy = 0; copy < copies && links; ++copy) {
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

void ChangingChannel::set_stride(UeId id, Tti tti, const Passage& passage) {
  const MovingUe& user = state_.ues[id];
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
  if (differ(std::span{&stride, 1}, std::span{&channel_.strides[id], 1})) stale_[id] = 1;
  channel_.strides[id] = stride;
}

/// In the place of `follow`, for a user whose gains and links stay as they are.
void ChangingChannel::rest(UeId id, Tti tti, const Passage& passage) {
  set_stride(id, tti, passage);
  if (!state_.adjusted) return;
  const User& before = channel_.network.users[id];
  describe_user(channel_, environment_, id, terminal_at(id, passage.from), CellId{before.cell}, before.line_of_sight,
                heard(id));
}

Terminal ChangingChannel::terminal_at(UeId id, Point place) const {
  const MovingUe& user = state_.ues[id];
  return environment_.users().moved(user.segments[user.newest].terminal, place + user.wrap_shift);
}

void ChangingChannel::follow(UeId id, Tti tti, const Passage& passage, CellId serving, Worker& worker) {
  MovingUe& user = state_.ues[id];
  set_stride(id, tti, passage);
  user.set_out_m = user.travelled_m;
  if (user.travelled_m >= user.wrap_m || user.jumps) {
    const Point wrapped = environment_.deployment().wrap(passage.from + user.wrap_shift);
    user.wrap_shift = wrapped - passage.from;
    user.wrap_m = user.travelled_m + environment_.deployment().unwrapped_m(wrapped);
  }
  if (user.jumps) jump(id, passage.from);
  user.cross_fades = user.cross_fades && weights(user)[user.newest] < 1;
  bool surveys = state_.redivide || user.travelled_m >= user.survey_m;
  for (int number = 0; number < live_segments; ++number) {
    const SegmentView own = segment_of(id, number);
    const bool live = number == user.newest || user.cross_fades;
    const int serving_slot = heard(id).slot_of(serving);
    if (!live || (!state_.retrace && serving_slot >= 0 && own.cells[serving_slot].ray_slot >= 0)) continue;
    std::ranges::fill(own.cells, SegmentCell{});
    look_around(id, own.segment.terminal, serving, worker);
    trace(id, number, worker);
    // `trace` has found the gains at the segment's start.
    if ((passage.from - own.segment.origin).length() > 0) move(id, number, passage.from, worker);
    blend_gains(id);
    surveys = true;
  }
  const Terminal terminal = terminal_at(id, passage.from);
  if (!user.cross_fades && user.travelled_m >= user.renewal_m) {
    begin_segment(id, terminal, passage.from, serving, worker);
  } else if (surveys && state_.districts) {
    look_around(id, terminal, serving, worker);
    choose_neighbours(id, passage.from, worker);
    move(id, user.newest, passage.from, worker);
    blend_gains(id);
  }
  if (state_.redivide) state_.districts.value().count_in_shares(id, worker.links);

  const SegmentView newest = segment_of(id, user.newest);
  const SiteId site = environment_.cell(serving).site;
  const SitePath path = environment_.large_scale(site).path(
      site, terminal, newest.sites[site_slot(id, serving)].offset + (passage.from - newest.segment.origin));
  describe_user(channel_, environment_, id, terminal, serving, path.outdoor_los(), heard(id));

  const Weights start = weights(user);
  std::ranges::copy(state_.gains[id], state_.earlier_gains[id].begin());
  const double length_m = (passage.to - passage.from).length();
  user.rests = length_m == 0;
  if (user.rests) return write_links(id, serving, start, start, worker);
  user.travelled_m += length_m;
  const int first_query = worker.wave.size();
  ask_gains(id, user.newest, passage.to, worker.wave);
  worker.under_way.push_back({id, serving, start, first_query, worker.wave.size() - first_query});
  if (worker.wave.size() >= wave_) arrive(worker);
}

/// Ends the update of the users that are under way.
void ChangingChannel::arrive(Worker& worker) {
  worker.wave.solve();
  for (const auto& [id, serving, start, first_query, queries] : worker.under_way) {
    worker.wave.scatter(first_query, queries, worker.gains);
    take_gains(id, state_.ues[id].newest, worker.gains);
    blend_gains(id);
    write_links(id, serving, start, weights(state_.ues[id]), worker);
  }
  worker.wave.clear();
  worker.under_way.clear();
}

void ChangingChannel::begin_segment(UeId id, const Terminal& terminal, Point place, CellId serving, Worker& worker) {
  MovingUe& user = state_.ues[id];
  const Segment& old = user.segments[user.newest];
  user.newest = 1 - user.newest;
  // A driver's paths go on from one segment to the next. They would not add in power, but could cancel.
  user.cross_fades = !worker.links.has_own_paths();
  user.renewal_m = user.travelled_m + settings_.segment_m;
  const SegmentView own = segment_of(id, user.newest);
  own.segment = {terminal, old.number + 1, user.travelled_m, place};
  std::ranges::fill(own.sites, SegmentSite{});
  std::ranges::fill(own.cells, SegmentCell{});
  look_around(id, terminal, serving, worker);
  trace(id, user.newest, worker);
  join_direct_rays(id);
  for (int slot = 0; slot < channel_.size.neighbours; ++slot) {
    if (!state_.cells[id][slot].exists()) continue;
    state_.steps_log2[id][slot] = combine(state_.gains[id][slot], own.gains[slot],
                                          [](double before, double after) { return std::log2(before / after); });
  }
}

/// The user keeps to the images of the sites that the segment started with.
void ChangingChannel::ask_gains(UeId id, int number, Point place, GainQueries& queries) {
  const SegmentView own = segment_of(id, number);
  const Point step = place - own.segment.origin;
  queries.set_user(environment_.users().moved(own.segment.terminal, own.segment.terminal.position + step));
  for (std::size_t slot = 0; slot < own.sites.size(); ++slot) {
    if (const SiteId site = state_.sites[id][slot]; site.exists()) queries.add(site, own.sites[slot].offset + step);
  }
}

void ChangingChannel::take_gains(UeId id, int number, std::span<const CellGain> by_cell) {
  const SegmentView own = segment_of(id, number);
  for (std::size_t slot = 0; slot < own.gains.size(); ++slot) {
    if (const CellId cell = state_.cells[id][slot]; cell.exists()) own.gains[slot] = by_cell[cell];
  }
}

void ChangingChannel::move(UeId id, int number, Point place, Worker& worker) {
  GainQueries& queries = worker.at_once;
  queries.clear();
  ask_gains(id, number, place, queries);
  queries.solve();
  queries.scatter(0, queries.size(), worker.gains);
  take_gains(id, number, worker.gains);
}

/// The gains are those of the place. They step only in a wrapped grid, where a segment starts with another image of a
/// site, and that step is spread over the segment in dB.
void ChangingChannel::blend_gains(UeId id) {
  const MovingUe& user = state_.ues[id];
  const double left = std::clamp((user.renewal_m - user.travelled_m) / settings_.segment_m, 0.0, 1.0);
  const auto with_step = [&](double gain, double step_log2) {
    return step_log2 == 0 ? gain : gain * std::exp2(left * step_log2);
  };
  const std::span<const CellGain> newest = segment_of(id, user.newest).gains;
  for (int slot = 0; slot < channel_.size.neighbours; ++slot)
    state_.gains[id][slot] = combine(newest[slot], state_.steps_log2[id][slot], with_step);
}

void ChangingChannel::write_links(UeId id, CellId serving, const Weights& start, const Weights& end, Worker& worker) {
  const MovingUe& user = state_.ues[id];
  const std::array<SegmentView, live_segments> segments{segment_of(id, 0), segment_of(id, 1)};
  const std::size_t first = std::size_t{1} * id * channel_.size.links;
  const std::span links = std::span{channel_.links}.subspan(first, channel_.size.links);
  const std::span blends = std::span{channel_.blends}.subspan(first, channel_.size.links);
  std::ranges::copy(links, worker.earlier_links.begin());
  std::ranges::copy(blends, worker.earlier_blends.begin());
  // Links go by their strength at the newest segment's start, and those that only the older one has come last.
  const SegmentView& newest = segments[user.newest];
  int used = 0;
  int next_of_older = links_;
  const int serving_ray_slot = newest.cells[heard(id).slot_of(serving)].ray_slot;
  const auto rank_of = [&](int ray_slot) {
    if (ray_slot < 0) return next_of_older++;
    return ray_slot == serving_ray_slot ? 0 : ray_slot - newest.first_ray_slot + (ray_slot < serving_ray_slot ? 1 : 0);
  };
  clear_distant(id);
  for (int slot = 0; slot < channel_.size.neighbours; ++slot) {
    const CellId cell = state_.cells[id][slot];
    if (!cell.exists()) continue;
    const PerDirection<double> noise_mw = environment_.cell(cell).noise_mw;
    LinkBlend blend{};
    PerDirection<double> distant{};
    double uplink_gain = 0;
    const CellGain& before = state_.earlier_gains[id][slot];
    const CellGain& after = state_.gains[id][slot];
    for (int number = 0; number < live_segments; ++number) {
      if (number != user.newest && !user.cross_fades) continue;
      const SegmentCell& link = segments[number].cells[slot];
      if (link.ray_slot < 0) {
        for (const Direction d : directions)
          distant[d] += (start[number] * before.mean[d] + end[number] * after.mean[d]) / 2;
        continue;
      }
      uplink_gain += start[number] * before.mean.uplink;
      // Identity matrices are not independent, so one carries both powers.
      if (fading_ || blend.count == 0) ++blend.count;
      LinkPart& part = blend.parts[blend.count - 1];
      part.path = segments[number].sites[site_slot(id, cell)].path_slot;
      part.rays = link.ray_slot;
      for (const Direction d : directions) {
        const auto add_power = [&](float& amplitude, double gain) {
          amplitude = static_cast<float>(std::sqrt(static_cast<double>(amplitude) * amplitude + gain / noise_mw[d]));
        };
        add_power(part.start[d], start[number] * before.mean[d] / link.ray_gain[d]);
        add_power(part.end[d], end[number] * after.mean[d] / link.ray_gain[d]);
      }
    }
    store_distant(id, slot, distant);
    if (blend.count == 0) continue;
    const int rank = rank_of(newest.cells[slot].ray_slot);
    links[used++].rank_by_site = rank;
    open_link(channel_, environment_, id, rank, cell);
    blends[rank] = blend;
    channel_.uplink_gain[first + rank] = static_cast<float>(uplink_gain / noise_mw.uplink);
  }
  for (; used < channel_.size.links; ++used) {
    links[used].cell = no_cell;
    links[used].rank_by_site = used;
    blends[used].count = 0;
  }
  if (differ(links, std::span{worker.earlier_links}) || differ(blends, std::span{worker.earlier_blends}))
    stale_[id] = relinked_[id] = 1;
}

}  // namespace ltemimo
