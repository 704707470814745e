#pragma once

#include "fading/moving_users.hpp"
#include "fading/neighbour_choice.hpp"
#include "fading/user_rays.hpp"
#include "network/route.hpp"

namespace ltemimo {

/// Parts of arrays that a back end holds copies of.
using Changes = std::vector<std::span<const std::byte>>;

template <class... Arrays>
void note_change(Changes& changes, const Arrays&... arrays) {
  ((arrays.size() == 0 ? void() : changes.push_back(std::as_bytes(std::span{arrays.data(), arrays.size()}))), ...);
}

/// Keeps a carrier's channel with its users as they move. docs/movement.md describes the model.
class ChangingChannel {
 public:
  /// Fills an empty channel as `populate` does. The first two must outlive it.
  ChangingChannel(const GainSolver& solver, CarrierChannel& channel, ThreadPool& threads,
                  const CellSelection& select_cell);
  /// For copies of the original's environment and channel. The solver must take as many threads.
  ChangingChannel(const ChangingChannel& original, const GainSolver& solver, CarrierChannel& channel);

  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()); }

  /// Where the latest update's passage ends, or before the first where the user was dropped.
  [[nodiscard]] HeardCells heard(UeId user) const {
    return {state_.cells[user], state_.gains[user], state_.ues[user].rest_mw};
  }

  [[nodiscard]] const MovingUe& user(UeId id) const { return state_.ues[id]; }

  // The next update follows what a driver has done.
  /// If a cell is `tilted`, that applies the antennas to every ray again.
  void note_adjustment(bool tilted) {
    state_.retrace = state_.retrace || tilted;
    state_.redivide = state_.districts.has_value();
    state_.adjusted = true;
  }
  void note_jump(UeId id) { state_.ues[id].jumps = true; }
  /// The user no longer fades as if it moved.
  void note_track(UeId id) {
    for (Segment& segment : state_.ues[id].segments) segment.terminal.movement = Movement::track;
  }

  /// Makes the channel that of `mobility.update_ms` from `tti`. Both spans have an entry for each user. If it is
  /// `again` for the same TTI, it takes only the users for whom something has changed.
  void update(Tti tti, bool again, std::span<const Passage> passages, std::span<const CellId> serving,
              ThreadPool& threads, Changes& changes);

  /// Whether an update has changed anything that the user's samples of the fading follow from, since `forget_changes`.
  [[nodiscard]] bool has_stale_samples(UeId id) const { return stale_[id] != 0; }
  /// Whether the latest update has changed anybody's explicit links.
  [[nodiscard]] bool has_other_links() const { return std::ranges::count(relinked_, 1) > 0; }
  void forget_changes() { std::ranges::fill(stale_, 0); }

  void transfer(Archive& archive) { archive(state_); }

 private:
  /// One segment of one user, with its rows.
  struct SegmentView {
    Segment& segment;
    std::span<SegmentSite> sites;
    std::span<SegmentCell> cells;
    std::span<CellGain> gains;
    int first_ray_slot;
    int first_path_slot;
  };

  /// Of the power, [segment].
  using Weights = std::array<double, live_segments>;

  /// A user that waits for its gains at the end of its passage.
  struct UnderWay {
    UeId id;
    CellId serving;
    Weights start;
    int first_query;
    int queries;
  };

  /// One thread's scratch.
  struct Worker {
    UserRays links;
    NeighbourChoice choice;
    std::vector<CellGain> gains;  // [cell]
    std::vector<SiteId> kept_sites;
    GainQueries at_once;
    GainQueries wave;  // For those under way.
    std::vector<UnderWay> under_way;
    std::vector<ExplicitLink> earlier_links;  // Of one user, like the next.
    std::vector<LinkBlend> earlier_blends;
  };

  ChangingChannel(const GainSolver& solver, CarrierChannel& channel, MovingUsers state, int threads);

  void note_changes(Changes& changes);
  template <class Use>
  void for_each_user(ThreadPool& threads, const Use& use);
  [[nodiscard]] SegmentView segment_of(UeId id, int number);
  [[nodiscard]] Weights weights(const MovingUe& user) const;
  void set_stride(UeId id, Tti tti, const Passage& passage);
  void start(UeId id, const CellSelection& select_cell, Worker& worker);
  [[nodiscard]] Terminal terminal_at(UeId id, Point place) const;
  void rest(UeId id, Tti tti, const Passage& passage);
  void follow(UeId id, Tti tti, const Passage& passage, CellId serving, Worker& worker);
  void jump(UeId id, Point place);
  void turn_back(UeId id);
  void begin_segment(UeId id, const Terminal& terminal, Point place, CellId serving, Worker& worker);
  void ask_gains(UeId id, int number, Point place, GainQueries& queries);
  void take_gains(UeId id, int number, std::span<const CellGain> by_cell);
  void move(UeId id, int number, Point place, Worker& worker);
  void arrive(Worker& worker);
  void blend_gains(UeId id);
  void write_links(UeId id, CellId serving, const Weights& start, const Weights& end, Worker& worker);

  // changing_rays.cpp has these.
  void trace(UeId id, int number, Worker& worker);
  void write_paths(UeId id, const SegmentView& own, const UserRays& links);
  void join_direct_rays(UeId id);
  void write_direct_rays(const SegmentView& own);

  // changing_neighbours.cpp has these.
  [[nodiscard]] bool has_outgrown_districts() const;
  [[nodiscard]] int site_slot(UeId id, CellId cell) const;
  template <class Use>
  void for_each_explicit_cell(UeId id, const Use& use);
  void look_around(UeId id, const Terminal& terminal, CellId serving, Worker& worker);
  void choose_neighbours(UeId id, Point place, Worker& worker);
  void store_distant(UeId id, int slot, PerDirection<double> gain);
  void clear_distant(UeId id);

  const RadioEnvironment& environment_;
  CarrierChannel& channel_;
  const MobilitySettings& settings_;
  int links_;  // In a segment.
  bool fading_;
  int wave_;  // In queries.
  MovingUsers state_;
  std::vector<std::uint8_t> stale_;     // [user], like the next.
  std::vector<std::uint8_t> relinked_;  // By the latest update.
  std::vector<Worker> workers_;
};

}  // namespace ltemimo
