// How a closed loop is made, copied, saved, and set up again.

#include <algorithm>
#include <atomic>

#include "engine/closed_loop.hpp"

namespace ltemimo {

PipelineShape ClosedLoop::largest_shape(const Scenario& scenario, bool audited) {
  PipelineShape shape{.window = fdd_timing.feedback_ms, .depth = fdd_timing.feedback_ms + 1};
  // A bundle's subframes add to one soft buffer, so their jobs must take turns.
  if (scenario.uplink.enabled && scenario.uplink.tti_bundling_loss_db) shape.window = 1;
  for (const Direction direction : directions) {
    if (!link_settings(scenario, direction).enabled) continue;
    for (int carrier = 0; carrier < carriers_of(scenario, direction); ++carrier)
      shape.window = std::min(shape.window, MacTiming{scenario, direction, carrier}.least_lag_ms());
    shape.capacity[direction] = {static_cast<int>(user_count(scenario)),
                                 audited ? Auditor::captured_prbs(scenario, direction) : 0};
    shape.exchange[direction] = MacExchange{true, true, true};
  }
  return shape;
}

ClosedLoop::ClosedLoop(std::span<const BatchEntry> entries, SimulationOptions options, const BackEnd& back_end)
    : options_{std::move(options)},
      back_end_{back_end},
      threads_{options_.engine.threads},
      shape_{largest_shape(entries.front().scenario)},
      drops_(entries.size()),
      measured_from_{entries.front().scenario.run.warmup_ms} {
  std::atomic<bool> abandoned = false;
  for_each_entry([&](int entry, const Workers& workers) {
    // The pool lets the other threads end their ranges, which are long.
    if (abandoned) return;
    if (options_.on_break && workers.thread.value_or(0) == 0) {
      try {
        options_.on_break();
      } catch (...) {
        abandoned = true;
        throw;
      }
    }
    drops_[entry] =
        std::make_unique<SimulatedDrop>(make_drop(entries[entry].scenario, entries[entry].drop, options_.channel),
                                        shape_.window, workers.threads, back_end.make_gain_solver);
  });
  for (int entry = 0; entry < size(); ++entry) drop(entry).start_macs(options_, entry, threads_.threads());
  if (options_.pace > 0) pacer_.emplace(options_.pace);
  start_back_end(nullptr);
  setup_time_ = Clock::now() - created_;
}

ClosedLoop::ClosedLoop(const ClosedLoop& original, std::function<void(const TtiOutcome&)> on_tti)
    : options_{original.options_},
      back_end_{original.back_end_},
      threads_{original.threads_.threads()},
      shape_{original.shape_},
      measured_from_{original.measured_from_},
      now_{original.now_},
      concluded_{original.concluded_},
      answered_{original.answered_},
      delivered_{original.delivered_} {
  options_.on_tti = std::move(on_tti);
  options_.pace = 0;
  for (const auto& each : original.drops_) drops_.push_back(std::make_unique<SimulatedDrop>(*each));
  start_back_end(&original);
  setup_time_ = Clock::now() - created_;
  report_again();
  // The time between the original's last step and now is no part of a TTI.
  last_delivery_ = Clock::now();
  measuring_since_ = last_delivery_ - (original.last_delivery_ - original.measuring_since_);
}

void ClosedLoop::start_back_end(const ClosedLoop* original) {
  const bool audited = options_.audit_fraction > 0;
  const bool observed = options_.on_tti || audited;
  Workload workload{std::vector<std::vector<const Scene*>>(drop(0).scenes().size())};
  for (int entry = 0; entry < size(); ++entry) {
    drop(entry).start_auditors(options_, back_end_.make_link, threads_,
                               original == nullptr ? nullptr : &original->drop(entry));
    for (std::size_t carrier = 0; carrier < workload.scenes.size(); ++carrier)
      workload.scenes[carrier].push_back(drop(entry).scenes()[carrier].get());
  }

  mac_in_jobs_ = !options_.engine.mac_on_host && !audited;  // An auditor reads the PHY's buffers.
  for (const Direction direction : directions) {
    shape_.capacity[direction].measured = 0;
    shape_.exchange[direction] = MacExchange{.observed = observed};
  }
  for_each_mac([&](int entry, Direction direction, NetworkMac& mac) {
    const MacSetup& setup = mac.setup();
    mac_in_jobs_ = mac_in_jobs_ && !mac.needs_host();
    mac.packets().keep_outcomes(observed);
    workload.macs[direction].push_back(&mac);
    shape_.capacity[direction].measured = std::max(shape_.capacity[direction].measured, setup.most_measured);
    if (audited) {
      // Its jobs then keep their layout through any action.
      shape_.capacity[direction].measured = setup.slots.count();
      int& captured_prbs = shape_.capacity[direction].captured_prbs;
      captured_prbs = std::max(captured_prbs, Auditor::captured_prbs(drop(entry).scenario(), direction));
    }
    shape_.exchange[direction]->packets |= setup.params.has_packets;
    shape_.exchange[direction]->bearers = setup.params.bearers;
    shape_.exchange[direction]->discards |= setup.discards;
    if (observed) outcomes_[direction].reserve(std::size_t{1} * setup.slots.count() * setup.params.carriers);
  });
  const PerDirection<const NetworkScheduler*> schedulers{&options_.downlink_network_scheduler,
                                                         &options_.uplink_network_scheduler};
  for (const Direction direction : directions) {
    if (!*schedulers[direction] || workload.macs[direction].empty()) continue;
    network_steps_[direction].emplace(*schedulers[direction], workload.macs[direction],
                                      static_cast<int>(drop(0).network().cells.size()));
    mac_in_jobs_ = false;
  }
  if (!mac_in_jobs_) workload.macs = {};
  pipeline_ =
      std::make_unique<Pipeline>(std::move(workload), shape_, options_.engine, threads_, back_end_.make_executor,
                                 (original == nullptr ? this : original)->pipeline_.get());
  list_tasks();
  // That takes one TTI of the window, all of which the grouped order needs.
  submits_late_ = !mac_in_jobs_ && pipeline_->runs_by_itself() && threads_.threads() > 1 && shape_.window > 1 &&
                  options_.engine.issue_order != IssueOrder::grouped;
}

void ClosedLoop::list_tasks() {
  shared_tasks_.clear();
  callers_tasks_.clear();
  // Threads that wait for such short work would take their cores from the callbacks.
  constexpr std::int64_t few_queues = 4096;
  const bool shares = !mac_in_jobs_ || size() * std::ssize(drop(0).network().users) > few_queues;
  for (int entry = 0; entry < size(); ++entry) {
    for (int group = 0; group < drop(entry).scenes().front()->channel().size.cells; ++group) {
      for (const Direction direction : directions) {
        const NetworkMac* mac = drop(entry).mac(direction);
        if (mac == nullptr || group >= mac->setup().groups() || (mac_in_jobs_ && !mac->setup().params.has_packets))
          continue;
        (shares && !mac->has_own_scheduler(group) ? shared_tasks_ : callers_tasks_)
            .push_back({entry, direction, group});
      }
    }
  }
}

void ClosedLoop::make_steerable() {
  pipeline_->retire();
  for_each_entry([&](int entry, const Workers& workers) {
    drop(entry).make_steerable(shape_.window, measured_from_, now_, workers.threads, back_end_.make_gain_solver);
  });
}

void ClosedLoop::transfer(Archive& archive) {
  drain();
  bool steered = drop(0).mobility() != nullptr;
  archive(steered, now_, answered_, delivered_, measured_from_);
  if (archive.loads()) {
    if (steered && drop(0).mobility() == nullptr) make_steerable();
    pipeline_.reset();
  }
  for (const auto& each : drops_) archive(*each);
  if (archive.loads()) start_back_end(nullptr);
  archive(*pipeline_);
  if (!archive.loads()) return;
  concluded_ = now_;
  report_again();
  measuring_since_ = last_delivery_ = Clock::now();
}

}  // namespace ltemimo
