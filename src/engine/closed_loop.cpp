#include "engine/closed_loop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>

#include "propagation/warnings.hpp"
#include "rrc/cell_selection.hpp"
#include "scenario/population.hpp"

namespace ltemimo {

PipelineShape ClosedLoop::largest_shape(const Scenario& scenario, bool audited) {
  const Dimensions size = dimensions_of(scenario);
  PipelineShape shape{.window = fdd_timing.feedback_ms, .depth = fdd_timing.feedback_ms + 1};
  for (const Direction direction : directions) {
    if (!size.enabled[direction]) continue;
    const auto [least_ms, most_ms] = measurement_lags_ms(scenario, direction);
    shape.window = std::min(shape.window, least_ms);
    shape.depth = std::max(shape.depth, most_ms + 1);
    shape.capacity[direction] = {size.users, audited ? Auditor::captured_prbs(scenario, direction) : 0};
  }
  return shape;
}

ClosedLoop::ClosedLoop(Scenario scenario, SimulationOptions options, int drop, const ExecutorFactory& make_executor,
                       const chain::DeviceFactory& make_link)
    : drop_{make_drop(std::move(scenario), drop)},
      scenario_{drop_->scenario},
      options_{std::move(options)},
      threads_{options_.engine.threads},
      shape_{largest_shape(scenario_, options_.audit_fraction > 0)} {
  for (const CarrierId carrier : drop_->deployment.cells.ids()) {
    const CellSelection selection = carrier == primary_carrier ? select_cell : cells_beside(network());
    const auto scene =
        std::make_shared<Scene>(RadioEnvironment{drop_, carrier, threads_}, shape_.window, threads_, selection);
    carriers_.emplace_back().scene = scene;
    channels_.push_back(&scene->channel());
  }
  merge_coverage();
  carriers_.front().scene->network().warnings = warnings_of(scenario_);
  const PerDirection<const SchedulerFactory*> factories{&options_.downlink_scheduler, &options_.uplink_scheduler};
  for (const Direction direction : directions) {
    if (!link_settings(scenario_, direction).enabled) continue;
    const NetworkMac& mac =
        macs_[direction].emplace(drop_, scenes_of(direction), direction, *factories[direction], threads_.threads());
    shape_.capacity[direction].measured = mac.state().measurement_plan.most(mac.params());
  }
  if (channel_changes(scenario_)) mobility_.emplace(*carriers_.front().scene);
  if (options_.pace > 0) pacer_.emplace(options_.pace);
  start_back_end(make_executor, make_link, nullptr);
}

ClosedLoop::ClosedLoop(const ClosedLoop& original, std::function<void(const TtiOutcome&)> on_tti,
                       const ExecutorFactory& make_executor, const chain::DeviceFactory& make_link)
    : drop_{original.drop_},
      scenario_{drop_->scenario},
      options_{original.options_},
      threads_{original.threads_.threads()},
      shape_{original.shape_},
      coverage_{original.coverage_},
      mobility_{original.mobility_},
      now_{original.now_},
      delivered_{original.delivered_} {
  options_.on_tti = std::move(on_tti);
  options_.pace = 0;
  for (const CarrierRadio& carrier : original.carriers_) {
    const auto scene = mobility_ ? std::make_shared<Scene>(*carrier.scene) : carrier.scene;
    carriers_.emplace_back().scene = scene;
    channels_.push_back(&scene->channel());
  }
  for (const Direction direction : directions) {
    if (original.macs_[direction]) macs_[direction].emplace(*original.macs_[direction], scenes_of(direction));
  }
  start_back_end(make_executor, make_link, &original);
  // The time between the original's last step and now is no part of a TTI.
  last_delivery_ = Clock::now();
  measuring_since_ = last_delivery_ - (original.last_delivery_ - original.measuring_since_);
}

std::vector<const Scene*> ClosedLoop::scenes_of(Direction direction) const {
  std::vector<const Scene*> scenes(carriers_of(scenario_, direction));
  for (std::size_t carrier = 0; carrier < scenes.size(); ++carrier) scenes[carrier] = carriers_[carrier].scene.get();
  return scenes;
}

void ClosedLoop::start_back_end(const ExecutorFactory& make_executor, const chain::DeviceFactory& make_link,
                                const ClosedLoop* original) {
  const bool observed = options_.on_tti || options_.audit_fraction > 0;
  for (const Direction direction : directions) {
    if (!macs_[direction]) continue;
    macs_[direction]->keep_outcomes(observed);
    if (observed) outcomes_[direction].reserve(network().users.size() * carriers_of(scenario_, direction));
    if (options_.audit_fraction == 0) continue;
    constexpr int audit_streams = 2;
    auditors_[direction] =
        std::make_unique<Auditor>(scenario_, *carriers_.front().scene, drop_->seed.drop, direction,
                                  options_.audit_fraction, make_link(options_.engine, audit_streams, threads_));
    if (original != nullptr) auditors_[direction]->resume(*original->auditors_[direction]);
  }
  for (int group = 0; group < std::ssize(network().cells); ++group) {
    for (const Direction direction : directions) {
      if (const std::optional<NetworkMac>& mac = macs_[direction]; mac && group < mac->params().groups())
        (mac->has_own_scheduler(group) ? callers_groups_ : shared_groups_).emplace_back(direction, group);
    }
  }
  for (std::size_t i = 0; i < carriers_.size(); ++i) {
    carriers_[i].pipeline.emplace(*carriers_[i].scene, shape_, options_.engine, threads_, make_executor,
                                  original == nullptr ? nullptr : &*original->carriers_[i].pipeline);
  }
  // That takes one TTI of the window, all of which the grouped order needs.
  submits_late_ = carriers_.front().pipeline->runs_by_itself() && threads_.threads() > 1 && shape_.window > 1 &&
                  options_.engine.issue_order != IssueOrder::grouped;
  setup_time_ = Clock::now() - created_;
}

void ClosedLoop::merge_coverage() {
  for (const CarrierChannel* secondary : std::span{channels_}.subspan(1))
    add_coverage(*secondary, carriers_.front().scene->network());
}

NetworkMac::Records ClosedLoop::records(Direction direction) const {
  return [this, direction](CarrierId carrier, Tti tti) -> const JobRecord& {
    return carriers_[carrier].pipeline->record(direction, tti);
  };
}

std::int64_t ClosedLoop::push_packet(Direction direction, UeId user, int bytes) {
  if (!macs_[direction])
    throw InputError{fmt::format("A packet was pushed, but {}.enabled is false.", name_of(direction))};
  return macs_[direction]->push_packet(user, bytes, now());
}

void ClosedLoop::add_waypoint(UeId user, const Waypoint& waypoint) {
  if (!mobility_) throw InputError{R"(Nobody follows a track. Set the user's movement to "track".)"};
  mobility_->add_waypoint(user, waypoint);
}

void ClosedLoop::adjust_cell(CellId cell, const CellAdjustment& adjustment) {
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
  mobility_->update(now(), carriers_, macs_.downlink ? &*macs_.downlink : nullptr, threads_);
  merge_coverage();
  if (now() >= scenario_.run.warmup_ms) coverage_.add(channels_);
  for (const Direction direction : directions) {
    if (!macs_[direction]) continue;
    macs_[direction]->follow_scenes(now(), mobility_->changes(), [this](const CellChange& change) {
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

void ClosedLoop::step_groups(std::span<const std::pair<Direction, int>> groups, int thread) {
  PerDirection<NetworkMac::Stretch> stretches{};
  for (const auto& [direction, group] : groups) {
    NetworkMac::Stretch& stretch = stretches[direction];
    stretch = {stretch.end == 0 ? group : stretch.first, group + 1};
  }
  for (const auto& [direction, group] : groups) macs_[direction]->step(group, stretches[direction], thread);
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
  const auto step_range = [&](int begin, int end, int thread) {
    step_groups(std::span{shared_groups_}.subspan(begin, end - begin), thread);
  };
  const auto groups = static_cast<int>(shared_groups_.size());
  // The enqueue calls and the copies take about as long as the MAC, and touch other TTIs' buffers.
  submits_late_ ? threads_.for_ranges(groups, step_range, [&] { exchange_jobs(tti + 1); })
                : threads_.for_ranges(groups, step_range);
  step_groups(callers_groups_, 0);

  for (const Direction direction : directions) {
    if (auditors_[direction]) auditors_[direction]->choose(records(direction)(primary_carrier, tti).input);
  }
  ++now_;
  if (!submits_late_) exchange_jobs(tti);
  if (tti >= fdd_timing.feedback_ms) deliver(tti - fdd_timing.feedback_ms);
}

void ClosedLoop::drain() {
  for (CarrierRadio& carrier : carriers_) carrier.pipeline->drain();
}

void ClosedLoop::finish() {
  exchange_jobs(now_);
  while (delivered_ < now()) {
    for (CarrierRadio& carrier : carriers_) carrier.pipeline->complete(delivered_);
    for (const Direction direction : directions) {
      if (macs_[direction]) macs_[direction]->receive(delivered_, records(direction));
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
    if (auditors_[direction])
      auditors_[direction]->examine(records(direction)(primary_carrier, tti), outcomes_[direction]);
  }
  if (!options_.on_tti) return;
  TtiOutcome outcome{drop_->seed.drop, tti, tti >= scenario_.run.warmup_ms, outcomes_.downlink, outcomes_.uplink, {},
                     packets_};
  if (macs_.downlink) {
    const JobRecord& job = records(Direction::downlink)(primary_carrier, tti);
    outcome.csi = {job.output.reports, static_cast<std::size_t>(job.input.header->measured)};
  }
  if (mobility_ && tti % scenario_.mobility.update_ms == 0) outcome.cell_changes = mobility_->changes();
  options_.on_tti(outcome);
}

void ClosedLoop::report(ResultsBuilder& results) const {
  DropRecord record{.drop = drop_->seed.drop,
                    .network = network(),
                    .ttis = std::max<Tti>(delivered_ - scenario_.run.warmup_ms, 0),
                    .setup_time = setup_time_};
  if (record.ttis > 0) record.measured_time = last_delivery_ - measuring_since_;
  for (const Direction direction : directions) {
    if (macs_[direction]) record.macs[direction] = &*macs_[direction];
    if (auditors_[direction]) record.audits[direction] = &auditors_[direction]->tally();
  }
  record.channel = &carriers_.front().scene->channel();
  record.coverage = coverage_;
  if (coverage_.empty()) record.coverage.add(channels_);
  if (mobility_) record.mobility = &*mobility_;
  record.jobs = &carriers_.front().pipeline->log();
  if (pacer_ && now() > scenario_.run.warmup_ms) record.deadlines = &pacer_->tally();
  record.pace = options_.pace;
  record.audit_fraction = options_.audit_fraction;
  results.add(record);
}

}  // namespace ltemimo
