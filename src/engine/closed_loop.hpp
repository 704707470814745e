#pragma once

#include <chrono>
#include <deque>
#include <ltemimo/batch.hpp>
#include <memory>
#include <optional>
#include <vector>

#include "engine/back_end.hpp"
#include "engine/pacer.hpp"
#include "engine/pipeline.hpp"
#include "engine/simulated_drop.hpp"
#include "mac/network_step.hpp"

namespace ltemimo {

/// The MAC and the PHY of one drop, or of a batch, stepped together. Feedback takes effect at its simulated time and
/// never at its arrival, so the results do not depend on when jobs finish.
class ClosedLoop {
 public:
  /// Takes resolved scenarios that have no `shape_difference`.
  ClosedLoop(std::span<const BatchEntry> entries, SimulationOptions options, const BackEnd& back_end);
  ClosedLoop(const Scenario& scenario, SimulationOptions options, int drop, const BackEnd& back_end)
      : ClosedLoop{std::array{BatchEntry{scenario, drop}}, std::move(options), back_end} {}
  /// Between two steps of an `original` that has been drained. It is not paced, and the timing of its jobs starts
  /// afresh.
  /// @throws Error if a scheduler cannot be cloned.
  ClosedLoop(const ClosedLoop& original, std::function<void(const TtiOutcome&)> on_tti);

  /// With room for any drop's jobs.
  [[nodiscard]] static PipelineShape largest_shape(const Scenario& scenario, bool audited = false);

  [[nodiscard]] const SimulationOptions& options() const { return options_; }
  [[nodiscard]] int size() const { return static_cast<int>(drops_.size()); }
  [[nodiscard]] SimulatedDrop& drop(int entry) const { return *drops_[entry]; }
  [[nodiscard]] Tti now() const { return now_; }

  /// The first TTI that the results count, and how many they have.
  [[nodiscard]] Tti measured_from() const { return measured_from_; }
  [[nodiscard]] Tti measured_ttis() const { return std::max<Tti>(answered_ - measured_from_, 0); }

  /// False after it has failed while it was being set up again. Nothing else may then be called.
  [[nodiscard]] bool is_whole() const { return !pipeline_->has_retired(); }

  /// Its drops are then half made. Only a driver's own channel is called meanwhile.
  [[nodiscard]] bool is_updating() const { return updating_; }

  void step();
  /// A step that is neither paced nor observed.
  void replay_step();
  void finish();
  /// Waits for the jobs in flight and brings the host's state up to date. It delivers nothing.
  void drain();
  /// The same if the jobs run the MAC. The host then has all that a step leaves.
  void fetch_macs() {
    if (mac_in_jobs_) drain();
  }

  [[nodiscard]] Observation observe();
  [[nodiscard]] DeviceObservation observe_on_device();
  /// Null unless the back end has a memory of its own.
  [[nodiscard]] Readout* readout() { return pipeline_->readout(); }
  void reset_statistics();
  /// Not with an audit. It loads into a loop that has taken no step.
  void transfer(Archive& archive);

  /// These wait for the jobs in flight if the MAC runs in them. The time that a batch took is shared out among its
  /// drops, or given whole to a single one.
  void report(ResultsBuilder& results);
  void report(ResultsBuilder& results, int entry);

 private:
  using Clock = std::chrono::steady_clock;

  /// A group of cells whose MAC runs on the host, or one cell's packets.
  struct Task {
    int entry;
    Direction direction;
    int group;
  };

  /// Where one entry is worked on: with the whole pool, or on one `thread` of it beside other entries.
  struct Workers {
    ThreadPool& threads;
    std::optional<int> thread;
  };

  /// Calls `use(entry, workers)`: side by side, if there are enough to keep the threads busy.
  template <class Use>
  void for_each_entry(const Use& use) {
    if (size() < std::max(threads_.threads(), 2)) {
      for (int entry = 0; entry < size(); ++entry) use(entry, Workers{threads_, std::nullopt});
      return;
    }
    while (std::ssize(alone_) < threads_.threads()) alone_.emplace_back(1);
    threads_.for_ranges(size(), [&](int begin, int end, int thread) {
      for (int entry = begin; entry < end; ++entry) use(entry, Workers{alone_[thread], thread});
    });
  }
  /// Calls `use(entry, direction, mac)` for each that there is.
  template <class Use>
  void for_each_mac(const Use& use) const {
    for (int entry = 0; entry < size(); ++entry) {
      for (const Direction direction : directions) {
        if (NetworkMac* mac = drop(entry).mac(direction)) use(entry, direction, *mac);
      }
    }
  }

  // closed_loop_setup.cpp has these, with the constructors.
  /// It goes on from an `original`, or else from its own pipeline, if that has retired.
  void start_back_end(const ClosedLoop* original);
  void list_tasks();
  void make_steerable();

  void advance(bool observed);
  void update_networks();
  void report_again(int entry);
  void report_again();
  /// Whether an observation must take the MACs' columns from the back end. If not, the host's copy is up to date.
  [[nodiscard]] bool reads_macs_out();
  /// Without what follows from the MACs, unless `with_macs`.
  [[nodiscard]] Observation observe_host(bool with_macs);
  void conclude_all();
  void run_tasks(std::span<const Task> tasks, Tti concluded, int thread);
  /// Submits the TTIs before `now_`, and waits for those that the MAC needs at `tti`.
  void exchange_jobs(Tti tti);
  void answer(Tti tti);
  /// Those before `end` that have not been.
  void deliver_until(Tti end, bool observed);
  /// It is also audited. Its spans last until the next call.
  [[nodiscard]] TtiOutcome outcome_of(Tti tti, int entry);
  [[nodiscard]] DropRecord record_of(int entry, int sharers, bool with_jobs) const;

  Clock::time_point created_ = Clock::now();
  SimulationOptions options_;
  BackEnd back_end_;
  ThreadPool threads_;
  std::deque<ThreadPool> alone_;  // [thread]: a pool of itself, for entries that go side by side.
  PipelineShape shape_;
  std::vector<std::unique_ptr<SimulatedDrop>> drops_;
  Tti measured_from_ = 0;
  bool mac_in_jobs_ = false;
  std::unique_ptr<Pipeline> pipeline_;
  PerDirection<std::optional<NetworkStep>> network_steps_;

  std::vector<Task> shared_tasks_;   // That any thread may run.
  std::vector<Task> callers_tasks_;  // Those with the driver's schedulers, and packets that are too few to share out.
  PerDirection<std::vector<GrantOutcome>> outcomes_;
  std::vector<PacketOutcome> packets_;
  std::optional<Pacer> pacer_;
  bool has_stepped_ = false;
  bool updating_ = false;
  bool submits_late_ = false;  // In the next step, beside its MAC.

  Tti now_ = 0;
  Tti concluded_ = 0;  // By the host, if it runs the MAC: the jobs before this.
  Tti answered_ = 0;   // The TTIs before this have been counted.
  Tti delivered_ = 0;  // To the observer.
  Clock::duration setup_time_{};
  Clock::time_point measuring_since_;
  Clock::time_point last_delivery_;
};

}  // namespace ltemimo
