#include "engine/closed_loop.hpp"

#include <algorithm>

namespace ltemimo {

PipelineShape ClosedLoop::largest_shape(const Scenario& scenario, bool audited) {
  const Dimensions size = dimensions_of(scenario);
  PipelineShape shape{.window = fdd_timing.feedback_ms, .depth = fdd_timing.feedback_ms + 1};
  for (const Direction direction : directions) {
    if (!size.enabled[direction]) continue;
    const int lag_ms = NetworkMac::measurement_lag_ms(scenario, direction);
    shape.window = std::min(shape.window, lag_ms);
    shape.depth = std::max(shape.depth, lag_ms + 1);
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
      shape_{largest_shape(scenario_, options_.audit_fraction > 0)},
      grid_{scenario_, shape_.window},
      scene_{scenario_, drop, grid_, threads_} {
  const bool observed = options_.on_tti || options_.audit_fraction > 0;
  const PerDirection<const SchedulerFactory*> factories{&options_.downlink_scheduler, &options_.uplink_scheduler};
  for (const Direction direction : directions) {
    if (!link_settings(scenario_, direction).enabled) continue;
    shape_.capacity[direction].measured =
        macs_[direction]
            .emplace(scenario_, network(), scene_.roster(), drop, direction, *factories[direction], observed)
            .capacity()
            .measured;
    if (observed) outcomes_[direction].reserve(network().users.size());
    if (options_.audit_fraction == 0) continue;
    constexpr int audit_streams = 2;
    auditors_[direction] = std::make_unique<Auditor>(scenario_, scene_, drop, direction, options_.audit_fraction,
                                                     make_link(options_.engine, audit_streams, threads_));
  }
  for (int cell = 0; cell < std::ssize(network().cells); ++cell) {
    for (const Direction direction : directions) {
      const std::optional<NetworkMac>& mac = macs_[direction];
      if (mac) (mac->cells()[cell].has_own_scheduler() ? callers_cells_ : shared_cells_).emplace_back(direction, cell);
    }
  }
  pipeline_.emplace(scene_, grid_, shape_, options_.engine, threads_, make_executor);
  if (options_.pace > 0) pacer_.emplace(options_.pace);
  setup_time_ = Clock::now() - created_;
}

template <class Work>
void ClosedLoop::for_each_cell(const Work& work) {
  const auto work_on = [&](std::pair<Direction, int> item) { work(*macs_[item.first], item.first, item.second); };
  threads_.for_ranges(static_cast<int>(shared_cells_.size()), [&](int begin, int end) {
    std::for_each(shared_cells_.begin() + begin, shared_cells_.begin() + end, work_on);
  });
  std::ranges::for_each(callers_cells_, work_on);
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

void ClosedLoop::advance() {
  const Tti tti = now();
  const Tti answered = tti - fdd_timing.feedback_ms;
  pipeline_->complete(tti - shape_.window);

  for (const Direction direction : directions) {
    if (const std::optional<NetworkMac>& mac = macs_[direction])
      mac->begin_job(tti, pipeline_->record(direction, tti).input);
  }

  for_each_cell([&](NetworkMac& mac, Direction direction, int cell) {
    const Tti measured = tti - NetworkMac::measurement_lag_ms(scenario_, direction);
    if (answered >= 0) mac.feed_back(cell, pipeline_->record(direction, answered));
    if (measured >= 0) mac.learn(cell, pipeline_->record(direction, measured));
    mac.transmit(cell, pipeline_->record(direction, tti).input);
  });
  for (const Direction direction : directions) {
    if (auditors_[direction]) auditors_[direction]->choose(pipeline_->record(direction, tti).input);
  }
  pipeline_->submit(tti, tti >= scenario_.run.warmup_ms);
  if (answered >= 0) deliver(answered);
}

void ClosedLoop::finish() {
  while (delivered_ < now()) {
    pipeline_->complete(delivered_);
    for_each_cell([&](NetworkMac& mac, Direction direction, int cell) {
      mac.feed_back(cell, pipeline_->record(direction, delivered_));
    });
    deliver(delivered_);
  }
}

void ClosedLoop::deliver(Tti tti) {
  delivered_ = tti + 1;
  last_delivery_ = Clock::now();
  if (!options_.on_tti && options_.audit_fraction == 0) return;
  for (const Direction direction : directions) {
    std::vector<GrantOutcome>& all = outcomes_[direction];
    all.clear();
    if (const std::optional<NetworkMac>& mac = macs_[direction]) {
      for (const CellMac& cell : mac->cells()) all.insert(all.end(), cell.outcomes().begin(), cell.outcomes().end());
    }
    if (auditors_[direction]) auditors_[direction]->examine(pipeline_->record(direction, tti), all);
  }
  if (!options_.on_tti) return;
  TtiOutcome outcome{drop_, tti, tti >= scenario_.run.warmup_ms, outcomes_.downlink, outcomes_.uplink, {}};
  if (macs_.downlink) {
    const JobRecord& job = pipeline_->record(Direction::downlink, tti);
    outcome.csi = {job.output.reports, static_cast<std::size_t>(job.input.header->measured)};
  }
  options_.on_tti(outcome);
}

void ClosedLoop::report(ResultsBuilder& results) const {
  DropRecord record{.drop = drop_,
                    .network = network(),
                    .ttis = std::max<Tti>(delivered_ - scenario_.run.warmup_ms, 0),
                    .setup_time = setup_time_};
  if (record.ttis > 0) record.measured_time = last_delivery_ - measuring_since_;
  for (const Direction direction : directions) {
    if (const std::optional<NetworkMac>& mac = macs_[direction]) record.cells[direction] = mac->cells();
    if (auditors_[direction]) record.audits[direction] = &auditors_[direction]->tally();
  }
  record.channel = &scene_.drop();
  record.jobs = &pipeline_->log();
  if (pacer_ && now() > scenario_.run.warmup_ms) record.deadlines = &pacer_->tally();
  record.pace = options_.pace;
  record.audit_fraction = options_.audit_fraction;
  results.add(record);
}

}  // namespace ltemimo
