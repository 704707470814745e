#pragma once

// What the map's stage reads and writes, on either back end.

#include "channel/shelter.hpp"
#include "channel/site_fields.hpp"

namespace ltemimo {

/// A model's laws at one height of site, tabulated over log2(1 + distance in m).
struct DistanceLaw {
  static constexpr int steps_per_octave = 32;
  static constexpr int entries = 22 * steps_per_octave + 1;

  struct State {
    float loss_db[entries];  ///< Of the path and the feeder.
    float shadowing_db[entries];
    float mean_lg_zsd[entries];
    float zod_offset_deg[entries];
    float sigma_lg_zsd;
  };
  State states[2];           ///< [Condition]
  float los_level[entries];  ///< Of the chance of line of sight.
};

/// The macro sites, or the small ones.
struct MapLayer {
  const SiteFields* fields;  ///< [site]
  ConditionLaw laws[2];      ///< [Condition]
  bool clusters;             ///< Whether a user measures through them, or along the direct path.
  bool sight_varies;         ///< Whether line of sight varies.
  float own_shadowing;       ///< The weights of a site's fields and of the next.
  float common_shadowing;
  GaussianField common_field;
};

struct MapSite {
  float east_m;  ///< From the map's north-western corner, like the next.
  float north_m;
  float rise_m;     ///< Over the user.
  float power_dbm;  ///< Of its strongest cell.
  int law;
  int layer;  ///< 1 if it is small.
  int first_cell;
  int end_cell;
};

struct MapCell {
  CellAntenna antenna;
  float mw;
  float bias;
  float number;
};

struct MapShift {
  float east_m;
  float north_m;
};

struct MapView {
  int columns;
  int rows;
  float resolution_m;
  float noise_mw;
  float resource_elements;  ///< In one symbol.
  float line_of_sight_steepness;
  float horizontal_share;  ///< Of a user's antennas.
  float car_level;         ///< A user is in a car where the shelter's field is below this.
  int site_count;
  int shift_count;
  const MapLayer* layers;
  const MapSite* sites;
  const MapCell* cells;  ///< Site by site.
  const DistanceLaw* laws;
  const MapShift* shifts;  ///< Of a wrapped grid.
  const Shelter* shelter;  ///< Null if nobody is in a car.
  const float*
      folded_x_m;  ///< [column], for the fields over the ground: see `GaussianField::fold`. It has a pack to spare.
  const float* folded_y_m;  ///< [row]
  std::int32_t* best_server;
  float* rsrp_dbm;
  float* sinr_db;
};

}  // namespace ltemimo
