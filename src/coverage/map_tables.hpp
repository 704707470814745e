#pragma once

#include <ltemimo/coverage.hpp>
#include <span>

#include "propagation/map_job.hpp"
#include "propagation/radio_environment.hpp"

namespace ltemimo {

/// A map with its size and place, and room for its grids. @throws InputError
[[nodiscard]] Coverage frame_map(const RadioEnvironment& environment, const CoverageOptions& options);

/// What `MapPixels` reads.
class MapTables {
 public:
  /// The world must outlive it.
  MapTables(const RadioEnvironment& environment, const Coverage& map);

  /// Without its outputs. Call it once.
  [[nodiscard]] MapView view(const Share& share);

 private:
  const RadioEnvironment& environment_;
  MapView view_{};
  std::vector<MapSite> sites_;
  std::vector<MapCell> cells_;
  std::vector<MapShift> shifts_;
  std::vector<Propagation> layers_;
  std::array<std::span<const SiteFields>, 2> fields_;  // [layer]
  std::vector<float> folded_x_m_;
  std::vector<float> folded_y_m_;
};

}  // namespace ltemimo
