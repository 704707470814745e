#pragma once

#include <span>

#include "network/drop.hpp"

namespace ltemimo {

/// A user's way from one update to the next, which is taken to be straight. The places are never wrapped.
struct Passage {
  Point from;
  Point to;
};

/// Where one user is at any time, worked out leg by leg.
class Route {
 public:
  /// The drop must outlive it.
  Route(const Drop& drop, UeId user);

  /// Times must not fall.
  [[nodiscard]] Point at(double time_ms);

  /// @throws InputError if the user is not on a track, or cannot be there in time.
  void add(const Waypoint& waypoint);

 private:
  /// The end of the next leg, or nothing if the user stays where it is.
  [[nodiscard]] std::optional<Waypoint> next();
  [[nodiscard]] Waypoint walk_to(Point place) const;
  [[nodiscard]] Point to_boundary();
  [[nodiscard]] Point to_crossing();

  const Drop* drop_;
  UeId user_;
  Movement movement_;
  double speed_kmh_;
  std::optional<std::array<double, 4>> bounds_m_;  // That it turns back at.
  Point heading_;                                  // A unit vector.
  Waypoint from_;
  Waypoint to_;
  std::int64_t legs_ = 0;
  std::span<const Waypoint> track_;  // What is left of the scenario's.
  std::vector<Waypoint> added_;      // The driver's, which follow it.
};

}  // namespace ltemimo
