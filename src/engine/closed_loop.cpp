#include "engine/closed_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "propagation/warnings.hpp"
#include "scenario/population.hpp"

namespace ltemimo {

PipelineShape ClosedLoop::largest_shape(const Scenario& scenario, bool audited) {
  const Dimensions size = dimensions_of(scenario);
  PipelineShape shape{.window = fdd_timing.feedback_ms, .depth = fdd_timing.feedback_ms + 1};
  for (const Direction direction : directions) {
    if (!size.enabled[direction]) continue;
    const auto [least_ms, most_ms] = NetworkMac::measurement_lags_ms(scenario, direction);
    shape.window = std::min(shape.window, least_ms);
    shape.depth = std::max(shape.depth, most_ms + 1);
    shape.capacity[direction] = {size.users, audited ? Auditor::captured_prbs(scenario, direction) : 0};
  }
  return shape;
}

ClosedLoop::ClosedLoop(Scenario scenario, SimulationOptions options, int drop, const ExecutorFactory& make_executor,
                       const chain::DeviceFactory& make_link)
    : scenario_{std::move(scenario)},
      options_{std::move(options)},
      drop_{drop},
      threads_{options_.engine.threads},
      shape_{largest_shape(scenario_, options_.audit_fraction > 0)} {
  for (int carrier = 0; carrier < carrier_count(scenario_); ++carrier)
    carriers_.emplace_back(scenario_, drop, carrier, shape_.window, threads_, carrier == 0 ? nullptr : &network());
  for (const CarrierRadio& carrier : carriers_) drops_.push_back(&carrier.scene.channel());
  merge_coverage();
  carriers_.front().scene.network().warnings = warnings_of(scenario_);
  make_macs();
  for (const Direction direction : directions) {
    if (!macs_[direction] || options_.audit_fraction == 0) continue;
    constexpr int audit_streams = 2;
    auditors_[direction] =
        std::make_unique<Auditor>(scenario_, carriers_.front().scene, drop, direction, options_.audit_fraction,
                                  make_link(options_.engine, audit_streams, threads_));
  }
  for (CarrierRadio& carrier : carriers_)
    carrier.pipeline.emplace(carrier.scene, carrier.grid, shape_, options_.engine, threads_, make_executor);
  // That takes one TTI of the window, all of which the grouped order needs.
  submits_late_ = carriers_.front().pipeline->runs_by_itself() && threads_.threads() > 1 && shape_.window > 1 &&
                  options_.engine.issue_order != IssueOrder::grouped;
  if (channel_changes(scenario_)) mobility_.emplace(carriers_, threads_);
  if (options_.pace > 0) pacer_.emplace(options_.pace);
  setup_time_ = Clock::now() - created_;
}

void ClosedLoop::merge_coverage() {
  for (const CarrierChannel* secondary : std::span{drops_}.subspan(1))
    add_coverage(*secondary, carriers_.front().scene.network());
}

void ClosedLoop::make_macs() {
  const bool observed = options_.on_tti || options_.audit_fraction > 0;
  const PerDirection<const SchedulerFactory*> factories{&options_.downlink_scheduler, &options_.uplink_scheduler};
  for (const Direction direction : directions) {
    std::vector<const Scene*> scenes;
    for (const CarrierRadio& carrier : carriers_) {
      if (link_settings(carrier.scenario, direction).enabled) scenes.push_back(&carrier.scene);
    }
    if (scenes.empty()) continue;
    shape_.capacity[direction].measured =
        macs_[direction].emplace(scenario_, scenes, direction, *factories[direction], observed).most_measured();
    if (observed) outcomes_[direction].reserve(network().users.size() * scenes.size());
  }
  for (int team = 0; team < std::ssize(network().cells); ++team) {
    for (const Direction direction : directions) {
      if (const std::optional<NetworkMac>& mac = macs_[direction]; mac && team < mac->teams())
        (mac->has_own_scheduler(team) ? callers_teams_ : shared_teams_).emplace_back(direction, team);
    }
  }
}

NetworkMac::Records ClosedLoop::records(Direction direction) const {
  return [this, direction](int carrier, Tti tti) -> const JobRecord& {
    return carriers_[carrier].pipeline->record(direction, tti);
  };
}

std::int64_t ClosedLoop::push_packet(Direction direction, int user, int bytes) {
  if (!macs_[direction])
    throw InputError{fmt::format("A packet was pushed, but {}.enabled is false.", name_of(direction))};
  return macs_[direction]->push_packet(user, bytes, now());
}

void ClosedLoop::add_waypoint(int user, const Waypoint& waypoint) {
  if (!mobility_) throw InputError{R"(Nobody follows a track. Set the user's movement to "track".)"};
  mobility_->add_waypoint(user, waypoint);
}

void ClosedLoop::adjust_cell(int cell, const CellAdjustment& adjustment) {
  if (!scenario_.handover.enabled.value())
    throw InputError{"handover.enabled is false, and users could not leave a cell that changes. Set it to true.",
                     "handover.enabled"};
  mobility_->adjust_cell(cell, adjustment);
}

void ClosedLoop::step() {
  const bool first_measured = now() == scenario_.run.warmup_ms;
  if (pacer_ && now() > 0) pacer_->wait_for_release();
  const Clock::time_point begun = Clock::now();
  if (first_measured) measuring_since_ = begun;
  if (pacer_ && (now() == 0 || first_measured)) pacer_->restart(begun);
  advance();
  if (pacer_) pacer_->record_step(begun, Clock::now());
}

void ClosedLoop::update_network() {
  mobility_->update(now(), macs_.downlink ? &*macs_.downlink : nullptr);
  merge_coverage();
  if (now() >= scenario_.run.warmup_ms) reach_.add(drops_);
  for (const Direction direction : directions) {
    if (!macs_[direction]) continue;
    macs_[direction]->follow_network(now(), mobility_->changes(), [this](const CellChange& change) {
      return Handover::interruption_ms(scenario_.handover, change);
    });
  }
}

void ClosedLoop::exchange_jobs(Tti tti) {
  for (CarrierRadio& carrier : carriers_) {
    if (const Tti next = carrier.pipeline->next_ticket(); next < now_)
      carrier.pipeline->submit(next, next >= scenario_.run.warmup_ms);
  }
  for (CarrierRadio& carrier : carriers_) carrier.pipeline->complete(tti - shape_.window);
}

void ClosedLoop::step_teams(std::span<const std::pair<Direction, int>> teams) {
  PerDirection<NetworkMac::Stretch> stretches{};
  for (const auto& [direction, team] : teams) {
    NetworkMac::Stretch& stretch = stretches[direction];
    stretch = {stretch.end == 0 ? team : stretch.first, team + 1};
  }
  for (const auto& [direction, team] : teams) macs_[direction]->step(team, stretches[direction]);
}

void ClosedLoop::advance() {
  const Tti tti = now();
  if (mobility_ && tti % scenario_.mobility.update_ms == 0) {
    exchange_jobs(tti);
    update_network();
  }
  for (CarrierRadio& carrier : carriers_) carrier.pipeline->complete(tti - shape_.window);

  for (const Direction direction : directions) {
    if (macs_[direction]) macs_[direction]->begin_step(tti, records(direction));
  }
  const auto step_range = [&](int begin, int end) { step_teams(std::span{shared_teams_}.subspan(begin, end - begin)); };
  const auto teams = static_cast<int>(shared_teams_.size());
  // The enqueue calls and the copies take about as long as the MAC, and touch other TTIs' buffers.
  submits_late_ ? threads_.for_ranges(teams, step_range, [&] { exchange_jobs(tti + 1); })
                : threads_.for_ranges(teams, step_range);
  step_teams(callers_teams_);

  for (const Direction direction : directions) {
    if (auditors_[direction]) auditors_[direction]->choose(records(direction)(0, tti).input);
  }
  ++now_;
  if (!submits_late_) exchange_jobs(tti);
  if (tti >= fdd_timing.feedback_ms) deliver(tti - fdd_timing.feedback_ms);
}

void ClosedLoop::finish() {
  exchange_jobs(now_);
  while (delivered_ < now()) {
    for (CarrierRadio& carrier : carriers_) carrier.pipeline->complete(delivered_);
    for (const Direction direction : directions) {
      if (macs_[direction]) macs_[direction]->feed_back(delivered_, records(direction));
    }
    deliver(delivered_);
  }
}

void ClosedLoop::deliver(Tti tti) {
  delivered_ = tti + 1;
  last_delivery_ = Clock::now();
  if (!options_.on_tti && options_.audit_fraction == 0) return;
  packets_.clear();
  for (const Direction direction : directions) {
    outcomes_[direction].clear();
    if (macs_[direction]) macs_[direction]->collect(outcomes_[direction], packets_);
    if (auditors_[direction]) auditors_[direction]->examine(records(direction)(0, tti), outcomes_[direction]);
  }
  if (!options_.on_tti) return;
  TtiOutcome outcome{drop_, tti, tti >= scenario_.run.warmup_ms, outcomes_.downlink, outcomes_.uplink, {}, packets_};
  if (macs_.downlink) {
    const JobRecord& job = records(Direction::downlink)(0, tti);
    outcome.csi = {job.output.reports, static_cast<std::size_t>(job.input.header->measured)};
  }
  if (mobility_ && tti % scenario_.mobility.update_ms == 0) outcome.cell_changes = mobility_->changes();
  options_.on_tti(outcome);
}

void ClosedLoop::report(ResultsBuilder& results) const {
  DropRecord record{.drop = drop_,
                    .network = network(),
                    .ttis = std::max<Tti>(delivered_ - scenario_.run.warmup_ms, 0),
                    .setup_time = setup_time_};
  if (record.ttis > 0) record.measured_time = last_delivery_ - measuring_since_;
  for (const Direction direction : directions) {
    if (macs_[direction]) record.macs[direction] = &*macs_[direction];
    if (auditors_[direction]) record.audits[direction] = &auditors_[direction]->tally();
  }
  record.channel = &carriers_.front().scene.channel();
  record.reach = reach_;
  if (reach_.empty()) record.reach.add(drops_);
  if (mobility_) record.mobility = &*mobility_;
  record.jobs = &carriers_.front().pipeline->log();
  if (pacer_ && now() > scenario_.run.warmup_ms) record.deadlines = &pacer_->tally();
  record.pace = options_.pace;
  record.audit_fraction = options_.audit_fraction;
  results.add(record);
}

}  // namespace ltemimo
