#pragma once

#include "fading/moving_users.hpp"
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
  ChangingChannel(const RadioEnvironment& environment, CarrierChannel& channel, ThreadPool& threads,
                  const CellSelection& select_cell);
  /// For copies of the original's environment and channel.
  ChangingChannel(const ChangingChannel& original, const RadioEnvironment& environment, CarrierChannel& channel);

  /// [cell]: the user's gains where the latest update's passage ends, or before the first where it was dropped.
  [[nodiscard]] std::span<const CellGain> gains(UeId user) const { return state_.gains[user]; }

  /// The next update applies the cells' antennas to every ray again.
  void retrace() { state_.retrace = true; }

  /// Makes the channel that of `mobility.update_ms` from `tti`. Both spans have an entry for each user.
  void update(Tti tti, std::span<const Passage> passages, std::span<const CellId> serving, ThreadPool& threads,
              Changes& changes);

  /// What it takes beside the rays.
  [[nodiscard]] static double bytes(const Dimensions& size, int sites);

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

  ChangingChannel(const RadioEnvironment& environment, CarrierChannel& channel, MovingUsers state, std::size_t threads);

  [[nodiscard]] SegmentView segment_of(UeId id, int slot);
  [[nodiscard]] Weights weights(const MovingUe& user) const;
  [[nodiscard]] Stride stride(const MovingUe& user, Tti tti, const Passage& passage) const;
  void start(UeId id, const CellSelection& select_cell, UserRays& links);
  void follow(UeId id, Tti tti, const Passage& passage, CellId serving, UserRays& links);
  void begin_segment(UeId id, Point place, CellId serving, UserRays& links);
  void trace(const SegmentView& own, CellId serving, UserRays& links);
  void join_direct_rays(UeId id);
  void write_direct_rays(const SegmentView& own);
  void move(const SegmentView& own, Point place) const;
  void blend_gains(UeId id);
  void write_links(UeId id, CellId serving, const Weights& start, const Weights& end);

  const RadioEnvironment& environment_;
  CarrierChannel& channel_;
  const MobilitySettings& settings_;
  int links_;  // In a segment.
  bool fading_;
  MovingUsers state_;
  std::vector<UserRays> scratch_;  // [thread]
};

}  // namespace ltemimo
