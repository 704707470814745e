#pragma once

#include "fading/strides.hpp"
#include "propagation/radio_environment.hpp"

namespace ltemimo {

/// The ray of a line of sight, which goes on through the segments.
struct DirectRay {
  std::uint32_t east_rate;
  std::uint32_t north_rate;
  PerDirection<std::uint32_t> phases;
};

/// A stretch of a user's way that has one set of rays.
struct Segment {
  Terminal terminal;  ///< At its start.
  std::int64_t number = 0;
  double start_m = 0;     ///< How far the user had come by then.
  Point origin;           ///< The start before it was wrapped.
  int written_paths = 0;  ///< Since the last update.
};

struct SegmentSite {
  Point offset;        ///< At the segment's start.
  int path_slot = -1;  ///< Into the channel's, if it has rays.
  std::optional<DirectRay> direct_ray;
};

struct SegmentCell {
  PerDirection<double> ray_gain{1, 1};  ///< What the rays of an explicit link carry.
  int ray_slot = -1;                    ///< Into the channel's, if it is explicit.
};

struct MovingUe {
  Point dropped_at;
  Point wrap_shift;  ///< That brings it back into the grid.
  double travelled_m = 0;
  double renewal_m = 0;  ///< How far it will have come when the next segment is due.
  std::array<Segment, live_segments> segments;
  int newest = 0;
  bool cross_fades = false;
};

/// The state of a `ChangingChannel`.
struct MovingUsers {
  MovingUsers(int users, int sites, int cells)
      : ues{users},
        gains{users, cells},
        earlier_gains{users, cells},
        steps_log2{users, cells},
        segment_sites{users * live_segments, sites},
        segment_cells{users * live_segments, cells},
        segment_gains{users * live_segments, cells} {}

  IdArray<UeId, MovingUe> ues;
  IdTable<UeId, CellGain> gains;          ///< [cell], like the next two: at the latest place.
  IdTable<UeId, CellGain> earlier_gains;  ///< At the update.
  IdTable<UeId, CellGain> steps_log2;     ///< Of the gains before the newest segment, over those at its start.
  // These have a row for each segment of each user.
  IdTable<int, SegmentSite> segment_sites;
  IdTable<int, SegmentCell> segment_cells;
  IdTable<int, CellGain> segment_gains;  ///< At the latest place at which it was the newest.
  bool retrace = false;
};

}  // namespace ltemimo
