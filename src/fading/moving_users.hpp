#pragma once

#include "fading/districts.hpp"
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
  int written_paths = 0;  ///< Since the last update, like the next.
  bool written_links = false;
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
  Point wrap_shift;   ///< That brings it back into the grid.
  double wrap_m = 0;  ///< How far it may come before that can change.
  double travelled_m = 0;
  double set_out_m = 0;  ///< How far it had come at the latest update.
  double renewal_m = 0;  ///< How far it will have come when the next segment is due.
  std::array<Segment, live_segments> segments;
  int newest = 0;
  bool cross_fades = false;
  bool rests = false;  ///< Its latest passage had no length.
  bool jumps = false;  ///< To the start of its next passage.
  // In a network with districts:
  double survey_m = 0;   ///< How far it will have come when its neighbours must be chosen again.
  double divided_m = 0;  ///< How far it had come when the districts were drawn.
  double rest_mw = 0;    ///< As in `HeardCells`.
};

/// Where a neighbour's gain counts among the districts', and what the cells that are no neighbours have put there.
struct NeighbourEntry : Districts::Entry {
  PerDirection<float> rest;
};

/// The state of a `ChangingChannel`. A user's rows have a slot for each of its neighbours, or of their sites. Without
/// districts, those are all the cells, in order.
struct MovingUsers {
  MovingUsers(const Dimensions& size, int all_sites)
      : ues{size.users},
        cells{size.users, size.neighbours},
        sites{size.users, std::min(all_sites, size.neighbours)},
        gains{size.users, size.neighbours},
        earlier_gains{size.users, size.neighbours},
        steps_log2{size.users, size.neighbours},
        entries{size.users, size.districts > 1 ? size.neighbours : 0},
        segment_sites{size.users * live_segments, std::min(all_sites, size.neighbours)},
        segment_cells{size.users * live_segments, size.neighbours},
        segment_gains{size.users * live_segments, size.neighbours} {}

  [[nodiscard]] static double bytes(const Dimensions& size, int all_sites) {
    const std::size_t each_site = sizeof(SiteId) + live_segments * sizeof(SegmentSite);
    const std::size_t each_cell = sizeof(CellId) + 3 * sizeof(CellGain) +
                                  (size.districts > 1 ? sizeof(NeighbourEntry) : 0) +
                                  live_segments * (sizeof(SegmentCell) + sizeof(CellGain));
    return size.users * static_cast<double>(sizeof(MovingUe) + std::min(all_sites, size.neighbours) * each_site +
                                            size.neighbours * each_cell);
  }

  IdArray<UeId, MovingUe> ues;
  IdTable<UeId, CellId> cells;
  IdTable<UeId, SiteId> sites;
  IdTable<UeId, CellGain> gains;          ///< At the latest place.
  IdTable<UeId, CellGain> earlier_gains;  ///< At the update.
  IdTable<UeId, CellGain> steps_log2;     ///< Of the gains before the newest segment, over those at its start.
  IdTable<UeId, NeighbourEntry> entries;
  // These have a row for each segment of each user.
  IdTable<int, SegmentSite> segment_sites;
  IdTable<int, SegmentCell> segment_cells;
  IdTable<int, CellGain> segment_gains;  ///< At the latest place at which it was the newest.
  std::optional<Districts> districts;
  bool retrace = false;
  bool redivide = false;
  bool adjusted = false;  ///< A cell has changed since the latest update.

  void transfer(Archive& archive) {
    archive(ues, cells, sites, gains, earlier_gains, steps_log2, entries, segment_sites, segment_cells, segment_gains,
            districts, retrace, redivide, adjusted);
  }
};

}  // namespace ltemimo
