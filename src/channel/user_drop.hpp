#pragma once

#include <ltemimo/scenario.hpp>
#include <optional>

#include "channel/deployment.hpp"
#include "channel/propagation.hpp"
#include "core/random.hpp"

namespace ltemimo {

/// A user before it attaches.
struct Terminal {
  Point position;
  double height_m = 0;
  bool indoor = false;
  std::optional<Building> building{};  ///< If a wall lies between it and the sites.
  double car_loss_db = 0;
  double speed_kmh = 0;
  double heading_deg = 0;     ///< Anticlockwise from east, like the next.
  double array_axis_deg = 0;  ///< Its antenna positions lie along this line, half a wavelength apart.
  int antennas = 0;
  std::optional<int> group{};
  Movement movement = Movement::none;
};

/// Places users: the listed ones where they are, and the others over the scenario's area, by its density, or in their
/// hotspot.
class UserDrop {
 public:
  /// Both must outlive it.
  UserDrop(const Scenario& scenario, const Deployment& deployment, DropSeed seed);

  /// @throws InputError if the minimum distance leaves no room.
  [[nodiscard]] Terminal terminal(int user) const;

  /// Where a random user falls, or in later rounds where any user heads for. @throws InputError as above.
  [[nodiscard]] Point draw_position(int user, std::int64_t round = 0) const;

  /// West, south, east and north of the users' area.
  [[nodiscard]] std::array<double, 4> bounds_m() const;

  /// The same with the corners of a grid's outer hexagons.
  [[nodiscard]] std::array<double, 4> outer_bounds_m() const;

 private:
  [[nodiscard]] Point propose_in_hotspot(const GroupSpec& group, RandomStream& random) const;
  [[nodiscard]] std::optional<Point> propose(RandomStream& random) const;
  [[nodiscard]] std::optional<Point> propose_by_density(RandomStream& random) const;
  [[nodiscard]] bool is_in_area(Point place) const;

  const Scenario& scenario_;
  const Deployment& deployment_;
  DropSeed seed_;
  double radius_m_ = 0;
  std::vector<Point> small_sites_;
  std::vector<double> weight_up_to_;  // [density point], counting those that touch the bounds.
};

}  // namespace ltemimo
