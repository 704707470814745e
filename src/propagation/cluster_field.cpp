#include "propagation/cluster_field.hpp"

#include "core/point.hpp"

namespace ltemimo {

ClusterField::ClusterField(RandomStream random, double turn_deg) {
  for (int wave = 0; wave < waves; ++wave) {
    for (int cluster = 0; cluster < max_clusters; ++cluster) {
      // Over all directions a wave's correlation is J0(k d). This range of k brings it to 1 / e at one correlation
      // distance, and is wide enough that it does not come back.
      const double wave_number = random.uniform(0.9, 2.6);
      const Point turns = Point::polar(wave_number / (2 * std::numbers::pi), random.uniform(0, 360) - turn_deg);
      east_turns[wave][cluster] = static_cast<float>(turns.x);
      north_turns[wave][cluster] = static_cast<float>(turns.y);
      phase_turns[wave][cluster] = static_cast<float>(random.uniform());
    }
  }
}

}  // namespace ltemimo
