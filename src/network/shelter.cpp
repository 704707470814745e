#include "network/shelter.hpp"

namespace ltemimo {

double Building::loss_db(double frequency_ghz) const {
  const double inside_db = 0.5 * depth_m + deviation_db;
  if (wall == Wall::fixed) return 20 + inside_db;
  const bool high_loss = wall == Wall::high_loss;
  const double window_db = high_loss ? 23 + 0.3 * frequency_ghz : 2 + 0.2 * frequency_ghz;
  const double window_share = high_loss ? 0.7 : 0.3;
  const double concrete_db = 5 + 4 * frequency_ghz;
  return 5 - to_db(window_share * to_linear(-window_db) + (1 - window_share) * to_linear(-concrete_db)) + inside_db;
}

Shelter::Shelter(DropSeed seed, const GroundFrame& frame)
    : wall{GaussianField::smooth(50, {seed, Purpose::building_field, 0}, frame)},
      deviation{10, {seed, Purpose::building_field, 1}, frame},
      depth{10, {seed, Purpose::building_field, 2}, frame},
      car_loss{10, {seed, Purpose::building_field, 3}, frame},
      cars{GaussianField::smooth(10, {seed, Purpose::building_field, 4}, frame)} {}

Building Shelter::building(Point place, Walls walls, double high_loss_fraction) const {
  if (walls != Walls::urban && walls != Walls::rural) return {};
  const bool high_loss =
      walls == Walls::urban && wall.at(place) < field_levels().of_share(static_cast<float>(high_loss_fraction));
  // The lesser of two uniform numbers is distributed as 1 - sqrt(u).
  return {high_loss ? Building::Wall::high_loss : Building::Wall::low_loss,
          (walls == Walls::urban ? 25 : 10) * (1 - std::sqrt(depth.uniform_at(place))),
          (high_loss ? 6.5 : 4.4) * deviation.at(place)};
}

}  // namespace ltemimo
