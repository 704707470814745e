#pragma once

// What the map's stage reads and writes, on either back end.

#include "network/shelter.hpp"
#include "propagation/antenna_gains.hpp"

namespace ltemimo {

struct MapSite {
  float east_m;  ///< From the map's north-western corner, like the next.
  float north_m;
  float height_m;
  float power_dbm;  ///< Of its strongest cell.
  int layer;        ///< 1 if it is small.
  int first_cell;
  int end_cell;
};

struct MapCell {
  SectorAntenna antenna;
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
  float user_height_m;
  float penetration_db;
  float horizontal_share;  ///< Of a user's antennas.
  float car_level;         ///< A user is in a car where the shelter's field is below this.
  int site_count;
  int shift_count;
  const Propagation* layers;  ///< For the macro sites, and the small ones.
  const MapSite* sites;
  const MapCell* cells;    ///< Site by site.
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
