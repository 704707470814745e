#include "engine/closed_loop.hpp"

#include <algorithm>
#include <atomic>

#include "engine/observer.hpp"

namespace ltemimo {

void ClosedLoop::step() {
  const bool first_measured = now() == measured_from_;
  const bool first = !std::exchange(has_stepped_, true);
  if (pacer_ && !first) pacer_->wait_for_release();
  const Clock::time_point begun = Clock::now();
  if (first_measured) measuring_since_ = begun;
  if (pacer_ && (first || first_measured)) pacer_->restart(begun);
  advance(true);
  if (pacer_) pacer_->record_step(begun, Clock::now());
}

void ClosedLoop::replay_step() {
  if (now() == measured_from_) measuring_since_ = Clock::now();
  advance(false);
}

void ClosedLoop::advance(bool observed) {
  const Tti tti = now();
  update_networks();
  pipeline_->complete(tti - shape_.window);
  for (const Direction direction : directions) {
    if (const NetworkMac* mac = drop(0).mac(direction)) {
      std::ranges::transform(mac->setup().timings, pipeline_->job(direction, tti).steps,
                             [&](const MacTiming& timing) { return timing.step_at(tti); });
    }
  }

  const Tti concluded = std::max(concluded_, tti - shape_.window + 1);
  const auto run_range = [&](int begin, int end, int thread) {
    run_tasks(std::span{shared_tasks_}.subspan(begin, end - begin), concluded, thread);
  };
  const auto tasks = static_cast<int>(shared_tasks_.size());
  // The enqueue calls and the copies take about as long as the MAC, and touch other TTIs' buffers.
  submits_late_ ? threads_.for_ranges(tasks, run_range, [&] { exchange_jobs(tti + 1); })
                : threads_.for_ranges(tasks, run_range);
  run_tasks(callers_tasks_, concluded, 0);
  concluded_ = concluded;
  for (const Direction direction : directions) {
    if (auto& together = network_steps_[direction]) together->run(pipeline_->jobs(direction, tti), threads_);
  }
  if (options_.audit_fraction > 0) {
    for_each_mac([&](int entry, Direction direction, NetworkMac& /*mac*/) {
      for (int carrier = 0; const auto& auditor : drop(entry).auditors(direction))
        auditor->choose(pipeline_->job(direction, tti, entry).carriers[carrier++].phy.input);
    });
  }

  ++now_;
  if (!submits_late_) exchange_jobs(tti);
  if (tti >= fdd_timing.feedback_ms) answer(tti - fdd_timing.feedback_ms);
  if (options_.lockstep) conclude_all();
  deliver_until(options_.lockstep ? now_ : answered_, observed);
}

void ClosedLoop::run_tasks(std::span<const Task> tasks, Tti concluded, int thread) {
  for (const Task& task : tasks) {
    NetworkMac& mac = *drop(task.entry).mac(task.direction);
    const auto job = [&](Tti tti) { return tti < 0 ? nullptr : &pipeline_->job(task.direction, tti, task.entry); };
    for (const CellId cell : mac.setup().cells_of(task.group)) {
      for (Tti tti = concluded_; tti < concluded && !mac_in_jobs_; ++tti) conclude_on_cpu(mac.view(), *job(tti), cell);
      mac.account_packets(cell, job(now_ - fdd_timing.feedback_ms), *job(now_));
    }
    if (!mac_in_jobs_ && !network_steps_[task.direction]) mac.step(task.group, *job(now_), thread);
  }
}

void ClosedLoop::exchange_jobs(Tti tti) {
  if (const Tti next = pipeline_->next_ticket(); next < now_) pipeline_->submit(next, next >= measured_from_);
  pipeline_->complete(tti - shape_.window);
}

void ClosedLoop::drain() {
  conclude_all();
  pipeline_->drain();
}

void ClosedLoop::conclude_all() {
  exchange_jobs(now_ - 1 + shape_.window);
  for (; concluded_ < now_ && !mac_in_jobs_; ++concluded_) {
    for_each_mac([&](int entry, Direction direction, NetworkMac& mac) {
      const MacJob& job = pipeline_->job(direction, concluded_, entry);
      threads_.for_ranges(mac.setup().params.cells, [&](int begin, int end) {
        for (int cell = begin; cell < end; ++cell) conclude_on_cpu(mac.view(), job, CellId{cell});
      });
    });
  }
}

void ClosedLoop::update_networks() {
  const bool is_still = drop(0).mobility() == nullptr;
  const bool due = !is_still && now_ % drop(0).scenario().mobility.update_ms == 0;
  if (!due && std::ranges::none_of(drops_, &SimulatedDrop::has_commands)) return;
  updating_ = true;
  const auto end = [](bool* updating) { *updating = false; };
  const std::unique_ptr<bool, decltype(end)> ending{&updating_, end};
  conclude_all();
  pipeline_->pause_for_updates();
  if (is_still) make_steerable();
  std::atomic<bool> outgrown = false;
  std::atomic<bool> has_news = false;
  // One entry's state travels while others are updated.
  for_each_entry([&](int entry, const Workers& workers) {
    SimulatedDrop& own = drop(entry);
    if (!due && !is_still && !own.has_commands()) return;
    // An observer is yet to hear of the blocks that the update ends.
    const bool on_host = is_still || !mac_in_jobs_ || options_.on_tti || own.must_update_on_host();
    if (!is_still) pipeline_->begin_update(entry, on_host, workers.thread);
    own.forget_changes();
    if (own.update(now_, workers.threads, on_host)) outgrown = true;
    if (is_still) return;
    pipeline_->end_update(entry, on_host, own.changes(), workers.thread);
    on_host ? report_again(entry) : has_news.store(true);
  });
  if (has_news) pipeline_->follow_news(now_);
  if (!is_still && !outgrown) return;
  if (!is_still) pipeline_->retire();
  start_back_end(nullptr);
  report_again();
}

Observation ClosedLoop::observe_host(bool with_macs) {
  Observation observation = blank_observation(drop(0), size());
  observation.tti = now();
  observation.measured_ttis = measured_ttis();
  for_each_entry([&](int entry, const Workers& /*workers*/) {
    observe_network(drop(entry), entry, observation);
    if (with_macs) observe_macs(drop(entry), entry, observation);
  });
  return observation;
}

bool ClosedLoop::reads_macs_out() {
  if (readout() == nullptr) fetch_macs();
  // After `finish`, only the host's copy has the last TTIs.
  return pipeline_->has_newer_macs();
}

Observation ClosedLoop::observe() {
  if (!reads_macs_out()) return observe_host(true);
  Observation observation = observe_host(false);
  pipeline_->pause();
  readout()->observe_macs(observation);
  return observation;
}

DeviceObservation ClosedLoop::observe_on_device() {
  if (readout() == nullptr) return in_host_memory(observe());
  if (!reads_macs_out()) return readout()->observe(observe_host(true), false);
  const Observation of_host = observe_host(false);
  pipeline_->pause();
  return readout()->observe(of_host, true);
}

void ClosedLoop::reset_statistics() {
  if (answered_ <= measured_from_) return;
  conclude_all();
  pipeline_->pause_for_updates();
  measured_from_ = answered_;
  for_each_entry([&](int entry, const Workers& workers) {
    pipeline_->begin_update(entry, true, workers.thread);
    drop(entry).forget_changes();
    drop(entry).forget_counts(answered_);
    pipeline_->end_update(entry, true, drop(entry).changes(), workers.thread);
  });
  pipeline_->clear_log(options_.engine.timeline_jobs);
  measuring_since_ = last_delivery_ = Clock::now();
  has_stepped_ = false;
}

void ClosedLoop::report_again(int entry) {
  for (const Direction direction : directions) {
    NetworkMac* mac = drop(entry).mac(direction);
    for (Tti tti = answered_; tti < now_ && mac != nullptr; ++tti)
      mac->report_again(pipeline_->job(direction, tti, entry));
  }
}

void ClosedLoop::report_again() {
  for_each_entry([&](int entry, const Workers& /*workers*/) { report_again(entry); });
}

void ClosedLoop::finish() {
  drain();
  while (answered_ < now()) {
    for_each_mac([&](int entry, Direction direction, NetworkMac& mac) {
      mac.answer(pipeline_->job(direction, answered_, entry));
    });
    answer(answered_);
    deliver_until(answered_, true);
  }
}

void ClosedLoop::answer(Tti tti) {
  answered_ = tti + 1;
  last_delivery_ = Clock::now();
}

void ClosedLoop::deliver_until(Tti end, bool observed) {
  while (delivered_ < end) {
    const Tti tti = delivered_++;
    if (!options_.on_tti && options_.audit_fraction == 0) continue;
    for (int entry = 0; entry < size(); ++entry) {
      const TtiOutcome outcome = outcome_of(tti, entry);
      if (observed && options_.on_tti) options_.on_tti(outcome);
    }
  }
}

TtiOutcome ClosedLoop::outcome_of(Tti tti, int entry) {
  const SimulatedDrop& own = drop(entry);
  packets_.clear();
  for (const Direction direction : directions) {
    outcomes_[direction].clear();
    NetworkMac* mac = own.mac(direction);
    if (mac == nullptr) continue;
    if (tti >= answered_) {
      std::vector<const MacJob*> unsettled;
      for (Tti each = answered_; each <= tti; ++each) unsettled.push_back(&pipeline_->job(direction, each, entry));
      mac->foretell_packets(unsettled, tti);
    }
    mac->collect(pipeline_->job(direction, tti, entry), outcomes_[direction], packets_);
    for (int carrier = 0; const auto& auditor : own.auditors(direction))
      auditor->examine(pipeline_->job(direction, tti, entry).carriers[carrier++].phy, outcomes_[direction]);
  }
  TtiOutcome outcome{own.number(), tti, tti >= measured_from_, outcomes_.downlink, outcomes_.uplink, {}, packets_};
  outcome.entry = entry;
  if (own.mac(Direction::downlink) != nullptr) {
    const MacJob& job = pipeline_->job(Direction::downlink, tti, entry);
    outcome.csi = {job.reports.first, static_cast<std::size_t>(*job.report_count)};
  }
  if (own.mobility() != nullptr) outcome.cell_changes = own.mobility()->changes_at(tti);
  return outcome;
}

DropRecord ClosedLoop::record_of(int entry, int sharers, bool with_jobs) const {
  DropRecord record = drop(entry).record(measured_ttis());
  record.setup_time = setup_time_ / sharers;
  if (record.ttis > 0) record.measured_time = (last_delivery_ - measuring_since_) / sharers;
  if (with_jobs) record.jobs = &pipeline_->log();
  if (with_jobs && pacer_ && now() > measured_from_) record.deadlines = &pacer_->tally();
  record.pace = options_.pace;
  record.audit_fraction = options_.audit_fraction;
  return record;
}

void ClosedLoop::report(ResultsBuilder& results) {
  fetch_macs();
  for (int entry = 0; entry < size(); ++entry) results.add(record_of(entry, size(), entry == 0));
}

void ClosedLoop::report(ResultsBuilder& results, int entry) {
  fetch_macs();
  results.add(record_of(entry, 1, true));
}

}  // namespace ltemimo
