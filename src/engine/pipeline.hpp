#pragma once

#include <memory>
#include <vector>

#include "core/buffer.hpp"
#include "engine/executor.hpp"

namespace ltemimo {

/// How a `Pipeline` is used.
struct PipelineShape {
  int window = 0;  ///< The most TTIs in flight.
  int depth = 0;   ///< How many of the latest TTIs keep their buffers; at least `window`.
  PerDirection<JobCapacity> capacity{};
  PerDirection<std::optional<MacExchange>> exchange{};  ///< Unset if the driver has its own MAC.
};

/// Feeds a back end: each TTI's two jobs in the issue order, and the fading samples that they need, an epoch ahead.
/// TTIs are known by their tickets, which count submissions from 0.
class Pipeline {
 public:
  /// `parts` has its scenes, which are made for `shape.window`, and any MACs. They and the pool must outlive it.
  /// With an `original` that has been drained, it goes on from where that one stands. It then has that one's steps and
  /// discards, and for an audit the PHY's buffers.
  Pipeline(Workload parts, const PipelineShape& shape, const EngineOptions& options, ThreadPool& threads,
           const ExecutorFactory& make_executor, Pipeline* original = nullptr);

  [[nodiscard]] std::int64_t next_ticket() const { return submitted_; }

  /// The host's buffers of one of the latest `depth` tickets, the next one included, in a direction that is enabled. It
  /// has the PHY's only if the jobs do not run the MAC.
  [[nodiscard]] const MacJob& job(Direction direction, std::int64_t ticket, int drop = 0) const {
    return slot(direction, ticket).drops[drop];
  }

  /// The same for every drop.
  [[nodiscard]] std::span<const MacJob> jobs(Direction direction, std::int64_t ticket) const {
    return slot(direction, ticket).drops;
  }

  /// Starts the jobs whose input has been written to the next ticket's buffers. TTIs must rise.
  void submit(Tti tti, bool timed);

  /// Waits for every ticket up to this one.
  void complete(std::int64_t ticket);

  /// Waits for every job.
  void pause();
  /// The same, and fetches the whole state of the MACs that the jobs run.
  void drain();

  /// Waits for every job, so that drops may change. The next two then go round each one's update, and their `thread` is
  /// as in `SceneMemory`. If the drop's MACs follow it `on_host`, their state goes there and back.
  void pause_for_updates();
  void begin_update(int drop, bool on_host, std::optional<int> thread = {});
  /// Takes in the scenes' `changes` too, and forgets the samples that those have outdated.
  void end_update(int drop, bool on_host, Changes& changes, std::optional<int> thread = {});
  /// After all drops' updates, for the MACs that have not followed theirs on the host.
  void follow_news(Tti now);

  /// Null unless the back end has a memory of its own.
  [[nodiscard]] Readout* readout() { return executor_->readout(); }
  /// Whether the host's copy of the MACs is behind the jobs'.
  [[nodiscard]] bool has_newer_macs() const { return !mac_states_.empty() && fetched_at_ < submitted_; }
  [[nodiscard]] bool runs_by_itself() const { return executor_->runs_by_itself(); }
  [[nodiscard]] const JobLog& log() const { return executor_->log(); }
  /// In a pause.
  void clear_log(int timeline_jobs) { executor_->log() = JobLog{log().pools(), timeline_jobs}; }
  /// Drains, and frees the back end. It is then good only as the `original` of another, which takes over its log.
  void retire();
  [[nodiscard]] bool has_retired() const { return executor_ == nullptr; }

  /// What another pipeline takes from an `original`, but for the PHY's buffers.
  void transfer(Archive& archive);

 private:
  struct Slot {
    Job job;
    std::vector<MacJob> drops;
  };

  [[nodiscard]] const Slot& slot(Direction direction, std::int64_t ticket) const {
    return slots_[direction][ticket % shape_.depth];
  }
  void make_slots(Direction direction);
  void resume(Pipeline& original);
  void go_on_from(std::int64_t ticket);
  /// The arrays of a slot that outlast its job.
  [[nodiscard]] std::vector<std::span<std::byte>> lasting_parts(Direction direction, const Slot& slot) const;
  void issue_up_to(Direction direction, std::int64_t end_ticket);
  void advance_fading(Tti tti);
  void start_epoch(Tti first);

  Workload workload_;
  PipelineShape shape_;
  IssueOrder order_;
  bool timing_;
  bool timed_ = false;  // The latest TTI.
  int epoch_ms_;

  PerDirection<Buffer<std::byte>> buffers_;
  PerDirection<std::vector<Slot>> slots_;
  std::vector<std::span<std::byte>> mac_states_;
  std::vector<std::span<std::byte>> uplink_tallies_;  // Within those. Every update needs them.
  std::int64_t fetched_at_ = 0;                       // The ticket up to which the host has those.
  Buffer<std::byte> fading_input_;
  Job fading_job_;

  std::vector<int> next_sample_;  // [carrier][drop][user]: the first that has not been started.
  Tti started_until_ = 0;         // The samples of all earlier TTIs have been started.
  Tti ready_until_ = 0;
  Tti last_tti_ = -1;
  std::int64_t submitted_ = 0;
  PerDirection<std::int64_t> issued_{};
  std::int64_t completed_ = 0;

  std::optional<JobLog> retired_log_;
  std::unique_ptr<Executor> executor_;
};

}  // namespace ltemimo
