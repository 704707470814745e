#pragma once

#include <span>

#include "core/archive.hpp"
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

  /// At the latest time that was asked for.
  [[nodiscard]] Point place() const { return {latest_.x_m, latest_.y_m}; }

  /// Of a driver's waypoint.
  struct Added {
    bool places = false;   ///< The user is there at once.
    double speed_kmh = 0;  ///< Otherwise, on its way there.
  };
  /// At TTI `now`. @throws InputError if it is no later than the last, or too far for any user.
  Added add(Waypoint waypoint, Tti now);
  /// The user is there at the latest time that was asked for, and has no track left.
  void restart_at(Point place);

  void transfer(Archive& archive);

 private:
  /// The end of the next leg, or nothing if the user stays where it is.
  [[nodiscard]] std::optional<Waypoint> next();
  [[nodiscard]] Waypoint walk_to(Point place) const;
  [[nodiscard]] Point to_boundary();
  [[nodiscard]] Point to_crossing();
  [[nodiscard]] std::span<const Waypoint> listed_track() const;
  [[nodiscard]] Point as_seen_from(Point last, Point place) const;
  [[nodiscard]] double live_arrival_ms(const Waypoint& last, const Waypoint& report, double since_ms, Tti now) const;

  const Drop* drop_;
  UeId user_;
  Movement movement_;
  double speed_kmh_;
  std::optional<std::array<double, 4>> bounds_m_;  // That it turns back at.
  Point heading_;                                  // A unit vector.
  Waypoint from_;
  Waypoint to_;
  std::int64_t legs_ = 0;
  Waypoint latest_;                 // That was asked for. The way is fixed up to there.
  std::size_t next_listed_ = 0;     // In the scenario's track.
  std::vector<Waypoint> added_;     // The driver's, which follow it, with the times at which they are reached.
  std::optional<double> given_ms_;  // The time that the last of either came with.
  double period_ms_ = 0;            // Between the last two.
};

}  // namespace ltemimo
