#pragma once

#include <span>
#include <vector>

#include "core/memory.hpp"
#include "fading/changing_channel.hpp"
#include "phy/job_rows.hpp"
#include "phy/job_view.hpp"

namespace ltemimo {

[[nodiscard]] Estimation estimation_of(const DirectionSettings& link);

/// Whether the stages take the same settings and tables from both, so that one launch can serve their drops. Each
/// scenario has one carrier.
[[nodiscard]] bool same_stage_settings(const Scenario& a, const Scenario& b);

struct SceneViews {
  FadingView fading;
  PerDirection<DirectionView> jobs;
};

/// One carrier of a drop, and the tables that the PHY derives from it. It does not change while jobs run.
class Scene {
 public:
  /// `window` is the most TTIs in flight.
  Scene(RadioEnvironment environment, int window, ThreadPool& threads, const CellSelection& select_cell,
        GainSolverFactory make_solver = make_cpu_gain_solver);
  Scene(const Scene& original);
  Scene& operator=(const Scene&) = delete;
  ~Scene() = default;

  /// With this carrier alone.
  [[nodiscard]] const Scenario& scenario() const { return environment_.scenario(); }
  [[nodiscard]] const TimeGrid& grid() const { return grid_; }
  [[nodiscard]] const RadioEnvironment& environment() const { return environment_; }
  /// Null if the channel does not change, and what changes it must then not be called.
  [[nodiscard]] const ChangingChannel* changing() const { return changing_.get(); }
  void forget_changes() {
    if (changing_) changing_->forget_changes();
  }

  // The `update` that follows publishes these three.
  /// The result is whether that changes anything.
  bool adjust_cell(CellId cell, const CellAdjustment& adjustment);
  void note_jump(UeId user) { changing_->note_jump(user); }
  /// The user follows a driver's track, at up to that speed. If the result is true, it needs more room for its samples,
  /// so that the scene must be placed again.
  bool note_track(UeId user, double speed_kmh);
  /// Whether that would change nothing.
  [[nodiscard]] bool suits_track(UeId user, double speed_kmh) const {
    return changing_ && changing_->user(user).segments[0].terminal.movement == Movement::track &&
           grid_.keeps_up(channel_.clocks[user], speed_kmh);
  }

  /// See `ChangingChannel::update`. The result is the parts of what was placed that have changed.
  const Changes& update(Tti tti, bool again, std::span<const Passage> passages, std::span<const CellId> serving,
                        ThreadPool& threads);

  /// After it has loaded, it must be placed again.
  void transfer(Archive& archive);

  [[nodiscard]] Neighbours neighbours(UeId user) const;
  /// Without its pointers.
  [[nodiscard]] ChannelView channel_settings() const;

  [[nodiscard]] const CarrierChannel& channel() const { return channel_; }
  /// For the users' roles, and for what the primary carrier says on behalf of all.
  [[nodiscard]] CarrierChannel& channel() { return channel_; }
  [[nodiscard]] const JobRows& job_rows() const { return job_rows_; }

  /// Puts one carrier of each drop of a batch into `memory`, with room for the channels' samples.
  [[nodiscard]] static SceneViews place(std::span<const Scene* const> scenes, SceneMemory& memory);

  /// The most that it shares, and what it allocates, without making one.
  [[nodiscard]] static double shared_bytes(const Scenario& scenario, const Dimensions& size, int sites);
  [[nodiscard]] static double sample_bytes(const Dimensions& size, const TimeGrid& grid);

 private:
  struct IncomingLinks {
    std::vector<Incoming> links;
    std::vector<std::size_t> begin;
    std::vector<std::size_t> next;
  };

  // The tables that follow from the cells, and from the explicit links, in place.
  void describe_cells();
  void list_links(ThreadPool& threads);
  void list_incoming(Direction direction, ThreadPool& threads);

  RadioEnvironment environment_;
  TimeGrid grid_;
  CarrierChannel channel_;
  GainSolverFactory make_solver_;
  std::unique_ptr<GainSolver> solver_;  // Null if the channel does not change, like the next.
  std::unique_ptr<ChangingChannel> changing_;
  Changes changes_;
  JobRows job_rows_;
  PerDirection<PhyTables> tables_{};
  std::vector<CellRadio> cells_;
  std::vector<PrecoderColumn> calibration_;  // [cell]; empty but in modes 7 and 8.
  PerDirection<IncomingLinks> incoming_;
};

}  // namespace ltemimo
