#pragma once

#include <functional>

#include "mac/prefetch.hpp"
#include "mac/scheduling/cell_scheduler.hpp"
#include "mac/scheduling/own_schedulers.hpp"

namespace ltemimo {

/// One direction of every cell, and LTE's timing: what is known at each step, and what is decided then.
class NetworkMac {
 public:
  /// `scenes` are the direction's carriers, and must outlive it. `factory` may be empty. Up to `threads` may step it at
  /// once.
  NetworkMac(const SharedDrop& drop, std::vector<const Scene*> scenes, Direction direction,
             const SchedulerFactory& factory, int threads);
  /// Between two steps, for the same scenes or their copies. @throws Error as `OwnSchedulers` does.
  NetworkMac(const NetworkMac& original, std::vector<const Scene*> scenes);
  NetworkMac(const NetworkMac&) = delete;
  NetworkMac& operator=(const NetworkMac&) = delete;
  ~NetworkMac() = default;

  [[nodiscard]] const MacParams& params() const { return *params_; }
  [[nodiscard]] const MacState& state() const { return state_; }

  /// Whether `collect` is to have anything.
  void keep_outcomes(bool keep);

  /// Whether a group of `MacParams` has a scheduler of the driver's.
  [[nodiscard]] bool has_own_scheduler(int group) const;

  using Records = std::function<const JobRecord&(CarrierId carrier, Tti tti)>;

  /// Groups that one thread takes in order. No other may be at work on any from `first` to before `end`.
  struct Stretch {
    int first = 0;
    int end = 0;
  };

  /// A step calls this once, and then the next for each group, which takes in the feedback and fills its part of the
  /// jobs.
  void begin_step(Tti now, const Records& records);
  void step(int group, Stretch stretch, int thread);

  /// For the jobs that are left after the last step.
  void receive(Tti tti, const Records& records);

  /// The result is the packet's number. @throws InputError if the user has a full buffer.
  std::int64_t push_packet(UeId user, int bytes, Tti now);

  /// After an update of the scenes: moves these users' data, which then waits for `interruption_ms(change)`.
  void follow_scenes(Tti now, std::span<const CellChange> changes,
                     const std::function<int(const CellChange&)>& interruption_ms);

  /// Moves out the grants and the packets that have ended since the last call.
  void collect(std::vector<GrantOutcome>& grants, std::vector<PacketOutcome>& packets);

  /// The UEs that the cell serves, by rising `UeId`.
  [[nodiscard]] std::span<const UeSlot> served(CellId cell) const {
    const std::vector<int>& first_row = scenes_.front()->job_rows().first_row;
    return {state_.slot_in_row.data() + first_row[cell], state_.slot_in_row.data() + first_row[cell + 1]};
  }
  /// In all HARQ processes.
  [[nodiscard]] std::int64_t bits_in_harq() const;

 private:
  /// One thread's, for the cells of one group.
  struct alignas(64) Workspace {
    std::vector<SchedulingScratch> scratch;
    std::vector<std::optional<CellScheduler>> schedulers;
    std::vector<Muting::Contender> contenders;
  };

  [[nodiscard]] CellView view(CellId cell, CarrierId carrier);
  [[nodiscard]] IdsBelow<CellId> cells() const { return params_->carriers[primary_carrier].cells.ids(); }
  [[nodiscard]] IdsBelow<CarrierId> carriers() const { return params_->carriers.ids(); }
  [[nodiscard]] MeasuredRange& measured_of(CellId cell, Tti tti) {
    return state_.measured[cell][tti % params_->measurement_depth];
  }
  void make_workspaces(std::size_t threads);
  void list_slots();
  // For every carrier, or for one. They do nothing from `end_group` on.
  void prefetch(int group, int end_group, Wave wave);
  void prefetch(int group, int end_group, CarrierId carrier, Wave wave);
  void take_feedback(const CellView& cell);
  void schedule(int group, int end_group, CarrierId carrier, Tti tti, Workspace& workspace);
  void write_job(const CellView& cell);

  std::shared_ptr<const MacParams> params_;
  std::vector<const Scene*> scenes_;  // [carrier]
  MacState state_;
  OwnSchedulers own_schedulers_;
  std::vector<Workspace> workspaces_;  // [thread]

  // Of the present step.
  Tti now_ = 0;
  std::vector<StepJobs> jobs_;  // [carrier]
  std::vector<Tti> scheduled_;  // The TTIs whose grants are due.
  const MeasurementPlan::Measuring* measuring_ = nullptr;
};

}  // namespace ltemimo
