#pragma once

#include <vector>

#include "core/buffer.hpp"
#include "engine/executor.hpp"

namespace ltemimo {

/// How a `Pipeline` is used.
struct PipelineShape {
  int window = 0;  ///< The most TTIs in flight.
  int depth = 0;   ///< How many of the latest TTIs keep their buffers; at least `window`.
  PerDirection<JobCapacity> capacity{};
};

/// Feeds a back end: each TTI's two jobs in the issue order, and the fading samples that they need, an epoch ahead.
/// If some are computed on demand, a TTI's jobs wait for its own fading, until the next call that needs them.
/// TTIs are known by their tickets, which count submissions from 0.
class Pipeline {
 public:
  /// The scene and the pool must outlive it. The scene is made for `shape.window`. With an `original` that has been
  /// drained, it goes on from where that one stands.
  Pipeline(const Scene& scene, const PipelineShape& shape, const EngineOptions& options, ThreadPool& threads,
           const ExecutorFactory& make_executor, const Pipeline* original = nullptr);

  [[nodiscard]] std::int64_t next_ticket() const { return submitted_; }

  /// The buffers of one of the latest `depth` tickets, the next one included, in a direction that is enabled.
  [[nodiscard]] const JobRecord& record(Direction direction, std::int64_t ticket) const {
    return slot(direction, ticket).record;
  }

  /// Starts the jobs whose input has been written to the next ticket's records. TTIs must rise.
  void submit(Tti tti, bool timed);

  /// Waits for every ticket up to this one.
  void complete(std::int64_t ticket);

  /// Waits for every job, so that the scene may change.
  void drain();

  /// Takes in the scene's changes, and forgets the samples that were computed ahead.
  void restart(const Changes& changes);

  [[nodiscard]] bool runs_by_itself() const { return executor_->runs_by_itself(); }
  [[nodiscard]] const JobLog& log() const { return executor_->log(); }

 private:
  struct Slot {
    Job job;
    JobRecord record;
  };

  [[nodiscard]] const Slot& slot(Direction direction, std::int64_t ticket) const {
    return slots_[direction][ticket % shape_.depth];
  }
  void resume(const Pipeline& original);
  void issue();
  void issue_up_to(Direction direction, std::int64_t end_ticket);
  void advance_fading(Tti tti);
  /// `with_demand` adds what the next ticket's jobs need.
  void start_epoch(Tti first, bool with_demand);

  const CarrierChannel& channel_;
  const std::vector<int>& row_of_;
  PipelineShape shape_;
  IssueOrder order_;
  bool timing_;
  bool timed_ = false;  // The latest TTI.
  bool on_demand_;
  int epoch_ms_;
  int max_samples_ = 0;
  PerDirection<Buffer<std::byte>> buffers_;
  PerDirection<std::vector<Slot>> slots_;
  Buffer<std::byte> fading_input_;
  Job fading_job_;
  std::vector<int> next_sample_;  // [user]: the first that has not been started.
  Tti started_until_ = 0;         // The samples of all earlier TTIs have been started.
  Tti ready_until_ = 0;
  Tti last_tti_ = -1;
  std::int64_t submitted_ = 0;
  PerDirection<std::int64_t> issued_{};
  std::int64_t completed_ = 0;
  std::unique_ptr<Executor> executor_;
};

}  // namespace ltemimo
