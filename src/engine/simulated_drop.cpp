#include "engine/simulated_drop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "propagation/warnings.hpp"
#include "rrc/cell_selection.hpp"

namespace ltemimo {

SimulatedDrop::SimulatedDrop(SharedDrop drop, int window, ThreadPool& threads, GainSolverFactory make_gain_solver)
    : drop_{std::move(drop)}, attendance_{drop_->scenario} {
  make_scenes(window, threads, make_gain_solver, false);
}

void SimulatedDrop::make_scenes(int window, ThreadPool& threads, GainSolverFactory make_gain_solver, bool steered) {
  scenes_.clear();
  channels_.clear();
  std::vector<RadioEnvironment> environments = environments_of(drop_, threads, steered);
  serving_.emplace(environments, make_gain_solver, threads);
  for (RadioEnvironment& environment : environments) {
    scenes_.push_back(std::make_shared<Scene>(std::move(environment), window, threads, serving_->selection(channels_),
                                              make_gain_solver));
    channels_.push_back(&scenes_.back()->channel());
  }
  channels_.front()->network.warnings = warnings_of(drop_->scenario);
  publish(Attendance{scenario()}, 0);
  if (scenes_.front()->changing() != nullptr) mobility_.emplace(scenes_, routes());
}

void SimulatedDrop::publish(const Attendance& attendance, Tti now) {
  serving_.value().publish(channels_, attendance, now);
  network_ = serving_.value().network(*channels_.front());
}

void SimulatedDrop::make_steerable(int window, Tti measured_from, Tti now, ThreadPool& threads,
                                   GainSolverFactory make_gain_solver) {
  const Tti update_ms = scenario().mobility.update_ms;
  if (const Tti updates = divide_up(now, update_ms) - divide_up(measured_from, update_ms); updates > 0)
    coverage_.add(network(), channels_, static_cast<double>(updates));
  make_scenes(window, threads, make_gain_solver, true);
  for (const Direction direction : directions) {
    if (macs_[direction]) macs_[direction]->take_scenes(scenes_of(direction));
  }
  if (macs_.downlink && macs_.uplink) macs_.downlink->share_pdcch_with(*macs_.uplink);
}

std::vector<Route>& SimulatedDrop::routes() {
  for (auto user = static_cast<int>(routes_.size()); user < channels_.front()->size.users; ++user)
    std::ignore = routes_.emplace_back(*drop_, UeId{user}).at(0);
  return routes_;
}

/// Its way is fixed up to the next update, also if there have been none.
Route& SimulatedDrop::route_of(UeId user, Tti now) {
  const Tti update_ms = scenario().mobility.update_ms;
  if (!mobility_) std::ignore = routes()[user].at(static_cast<double>(divide_up(now, update_ms) * update_ms));
  return routes_[user];
}

SimulatedDrop::SimulatedDrop(const SimulatedDrop& original)
    : drop_{original.drop_},
      attendance_{original.attendance_},
      routes_{original.routes_},
      commands_{original.commands_},
      serving_{original.serving_},
      network_{original.network_},
      coverage_{original.coverage_},
      switches_{original.switches_},
      interference_{original.interference_},
      offered_{original.offered_},
      mobility_{original.mobility_} {
  for (const std::shared_ptr<Scene>& scene : original.scenes_) {
    scenes_.push_back(mobility_ ? std::make_shared<Scene>(*scene) : scene);
    channels_.push_back(&scenes_.back()->channel());
  }
  for (const Direction direction : directions) {
    if (original.macs_[direction])
      macs_[direction] = std::make_unique<NetworkMac>(*original.macs_[direction], scenes_of(direction));
  }
  if (macs_.downlink && macs_.uplink) macs_.downlink->share_pdcch_with(*macs_.uplink);
}

void SimulatedDrop::start_macs(const SimulationOptions& options, int entry, int threads) {
  const PerDirection<bool> replaced{bool{options.downlink_network_scheduler}, bool{options.uplink_network_scheduler}};
  const PerDirection<const SchedulerFactory*> factories{&options.downlink_scheduler, &options.uplink_scheduler};
  for (const Direction direction : directions) {
    if (!link_settings(scenario(), direction).enabled) continue;
    const SchedulerFactory& own = *factories[direction];
    const auto for_this_entry = [&](SchedulerPlace place) {
      place.entry = entry;
      return own(place);
    };
    macs_[direction] =
        std::make_unique<NetworkMac>(drop_, scenes_of(direction), direction,
                                     own && !replaced[direction] ? for_this_entry : SchedulerFactory{}, threads);
  }
  if (macs_.downlink && macs_.uplink) macs_.downlink->share_pdcch_with(*macs_.uplink);
}

void SimulatedDrop::start_auditors(const SimulationOptions& options, const chain::DeviceFactory& make_link,
                                   ThreadPool& threads, const SimulatedDrop* original) {
  for (const Direction direction : directions) {
    if (!macs_[direction] || options.audit_fraction == 0) continue;
    constexpr int audit_streams = 2;
    const auto own = std::exchange(auditors_[direction], {});
    const auto& earlier = original == nullptr ? own : original->auditors_[direction];
    for (const Scene* scene : scenes_of(direction)) {
      Auditor& auditor = *auditors_[direction].emplace_back(std::make_unique<Auditor>(
          *scene, direction, options.audit_fraction, make_link(options.engine, audit_streams, threads)));
      if (!earlier.empty()) auditor.resume(*earlier[scene->environment().carrier()]);
    }
  }
}

std::vector<const Scene*> SimulatedDrop::scenes_of(Direction direction) const {
  std::vector<const Scene*> scenes(carriers_of(scenario(), direction));
  for (std::size_t carrier = 0; carrier < scenes.size(); ++carrier) scenes[carrier] = scenes_[carrier].get();
  return scenes;
}

std::int64_t SimulatedDrop::push_packet(Direction direction, UeId user, int bearer, int bytes, Tti now,
                                        std::int64_t tag) {
  if (!macs_[direction])
    throw InputError{fmt::format("A packet was pushed, but {}.enabled is false.", name_of(direction))};
  return macs_[direction]->push_packet(user, bearer, bytes, now, tag, attendance_.is_present(user, now));
}

/// What the channel throws in an update would end the simulation, so it is asked beforehand.
void SimulatedDrop::require_channel_at(UeId user, Point place) const {
  if (!drop_->own_channel) return;
  for (const auto& scene : scenes_) {
    const RadioEnvironment& environment = scene->environment();
    const GainSolver solver{environment};
    LinkGains{solver, 0}.find(
        environment.users().moved(environment.users().terminal(user), environment.deployment().wrap(place)));
  }
}

void SimulatedDrop::add_waypoint(UeId user, const Waypoint& waypoint, Tti now) {
  if (waypoint.time_ms <= static_cast<double>(now)) require_channel_at(user, {waypoint.x_m, waypoint.y_m});
  const Route::Added added = route_of(user, now).add(waypoint, now);
  const auto suits = [&](const auto& scene) { return scene->suits_track(user, added.speed_kmh); };
  if (!added.places && std::ranges::all_of(scenes_, suits)) return;
  UserCommand& command = commands_.users[user];
  command.placed = command.placed || added.places;
  command.track_kmh = std::max(command.track_kmh.value_or(0), added.speed_kmh);
}

void SimulatedDrop::place_user(UeId user, Point place, Tti now) {
  require_channel_at(user, place);
  route_of(user, now).restart_at(place);
  commands_.users[user].placed = true;
  commands_.users[user].cell.reset();
}

void SimulatedDrop::set_present(UeId user, bool present, Tti now) {
  const bool was_present = attendance_.is_present(user, now);
  attendance_.set_present(user, now, present);
  // By the scenario's times, it may have been about to come or go in this very TTI.
  if (was_present == present && network().users[user].present == present) return;
  UserCommand& command = commands_.users[user];
  (present ? command.joined : command.left) = true;
  command.cell.reset();
  for (const Direction direction : directions) {
    if (macs_[direction] && !present)
      macs_[direction]->packets().mark_for_abandoning(macs_[direction]->setup().slots.of(user));
  }
}

void SimulatedDrop::hand_over(UeId user, int cell, Tti now) {
  const auto refuse = [&](const char* why) {
    throw InputError{fmt::format("User {} cannot be handed over to cell {}: {}.", int{user}, cell, why)};
  };
  const auto adjusted = commands_.cells.find(cell);
  const bool on = network().cells[cell].on;
  if (!(adjusted == commands_.cells.end() ? on : adjusted->second.on.value_or(on))) refuse("the cell is off");
  if (drop_->place_of_cell(cell).carrier >= carriers_of(scenario(), Direction::uplink))
    refuse("its band has no uplink");
  if (!attendance_.is_present(user, now)) refuse("the user is not there");
  commands_.users[user].cell = cell;
}

void SimulatedDrop::adjust_cell(int cell, const CellAdjustment& adjustment) {
  CellAdjustment& own = commands_.cells[cell];
  for (const auto setting : {&CellAdjustment::power_dbm, &CellAdjustment::tilt_deg, &CellAdjustment::offset_db}) {
    if (adjustment.*setting) own.*setting = adjustment.*setting;
  }
  if (adjustment.on) own.on = adjustment.on;
}

bool SimulatedDrop::must_update_on_host() const {
  const auto has_packets = [&](Direction direction) {
    return macs_[direction] && macs_[direction]->setup().params.has_packets;
  };
  return std::ranges::any_of(directions, has_packets) ||
         std::ranges::any_of(commands_.users, [](const auto& each) { return each.second.left; });
}

void SimulatedDrop::book(UplinkInterference& interference, PerDirection<OfferedTraffic>& offered,
                         ThreadPool& threads) const {
  if (macs_.uplink) interference.book(*macs_.uplink, network(), channels_, threads);
  for (const Direction direction : directions) {
    if (macs_[direction]) offered[direction].book(*macs_[direction], network());
  }
}

bool SimulatedDrop::update(Tti now, ThreadPool& threads, bool on_host) {
  LTEMIMO_EXPECT(on_host || !must_update_on_host());
  changes_.clear();
  if (now > scenario().run.warmup_ms) book(interference_, offered_, threads);
  for (const auto& [cell, adjustment] : commands_.cells) {
    if (adjustment.on == !network().cells[cell].on) switches_.note(cell, now);
  }
  Mobility& mobility = mobility_.value();
  const bool outgrown = mobility.update(
      now, {scenes_, serving_.value(), routes_, attendance_, commands_, macs_.downlink.get()}, threads, changes_);
  publish(attendance_, now);
  if (now >= scenario().run.warmup_ms && now % scenario().mobility.update_ms == 0) coverage_.add(network(), channels_);
  for (const Direction direction : directions) {
    NetworkMac* own = mac(direction);
    if (own == nullptr) continue;
    own->write_news(now, mobility.moves());
    for (const UeId user : IdsBelow<UeId>{own->setup().slots.count()}) {
      if (own->setup().params.has_packets || commands_.of_user(user).left) own->deliver_before_release(user, now);
    }
    if (on_host) own->follow_news_here();
    for (const auto& [user, command] : commands_.users) {
      if (command.left) own->packets().abandon(own->view(), own->setup().slots.of(UeId{user}), now);
    }
  }
  commands_ = {};
  return outgrown;
}

void SimulatedDrop::forget_counts(Tti before) {
  coverage_ = {};
  interference_ = {};
  offered_ = {};
  if (mobility_) mobility_->forget_counts(before);
  for (const Direction direction : directions) {
    if (macs_[direction]) macs_[direction]->forget_counts();
    for (const auto& auditor : auditors_[direction]) auditor->forget_counts();
  }
}

void SimulatedDrop::transfer(Archive& archive) {
  bool has_routes = !routes_.empty();
  archive(has_routes);
  if (has_routes) archive(routes());
  archive(attendance_, commands_, coverage_, switches_, interference_, offered_, mobility_);
  if (mobility_) {
    for (const auto& scene : scenes_) archive(*scene);
    serving_.value().transfer(archive, channels_);
    network_ = serving_.value().network(*channels_.front());
  }
  for (const Direction direction : directions) {
    if (macs_[direction]) archive(*macs_[direction]);
  }
}

DropRecord SimulatedDrop::record(Tti measured_ttis) const {
  DropRecord record{.drop = number(),
                    .network = network(),
                    .attendance = attendance_,
                    .ttis = measured_ttis,
                    .mobility = mobility(),
                    .coverage = coverage_,
                    .switches = switches_,
                    .interference = interference_,
                    .offered = offered_};
  ThreadPool alone{1};
  book(record.interference, record.offered, alone);
  for (const Direction direction : directions) {
    record.macs[direction] = mac(direction);
    for (const auto& auditor : auditors_[direction]) record.audits[direction] += auditor->tally();
  }
  if (coverage_.empty()) record.coverage.add(network(), channels_);
  return record;
}

}  // namespace ltemimo
