#pragma once

#include "channel/antenna.hpp"
#include "channel/gaussian_field.hpp"

namespace ltemimo {

/// A model's laws at one height of site, tabulated over log2(1 + distance in m). See `OutdoorMean`.
struct DistanceLaw {
  static constexpr int steps_per_octave = 32;
  static constexpr int entries = 22 * steps_per_octave + 1;

  float loss_db[entries];
  float los_shadowing_db[entries];
  float nlos_shadowing_db[entries];
};

struct MapSite {
  float east_m;  ///< From the map's north-western corner, like the next.
  float north_m;
  float rise_m;  ///< Over the user.
  int law;
  int layer;  ///< 1 if it is small.
  int first_cell;
  int end_cell;
  float own_shadowing;  ///< The weights of its fields and of its layer's.
  float common_shadowing;
  GaussianField los_field;
  GaussianField nlos_field;
};

struct MapCell {
  CellAntenna antenna;
  float theta_mw;  ///< Its power, times the share of each field component that a user receives.
  float phi_mw;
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
  int site_count;
  int shift_count;
  const MapSite* sites;
  const MapCell* cells;  ///< Site by site.
  const DistanceLaw* laws;
  const MapShift* shifts;              ///< Of a wrapped grid.
  const GaussianField* common_fields;  ///< [layer]; null if sites share no shadowing.
  const float* folded_x_m;             ///< [column], for those: see `GaussianField::fold`. It has a pack to spare.
  const float* folded_y_m;             ///< [row]
  std::int32_t* best_server;
  float* rsrp_dbm;
  float* sinr_db;
};

/// Sums every cell's power at each pixel, and keeps the best apart. An item is a piece of a row, and a lane a pixel.
template <class Real>
struct MapPixels {
  static constexpr int team_threads = 128;
  struct Scratch {};

  MapView map;

  [[nodiscard]] LTEMIMO_HOST_DEVICE int items() const { return map.rows * pieces(); }

  template <class Team>
  LTEMIMO_HOST_DEVICE void run(const Team& team, Scratch& /*scratch*/, int item) const {
    team.for_each(team_threads / Lanes<Real>::count, [&](int i) {
      const int column = item % pieces() * team_threads + i * Lanes<Real>::count;
      if (column < map.columns) fill(column, item / pieces());
    });
  }

 private:
  struct Reception {
    Real best_mw{0};
    Real best_biased_mw{-1};
    Real best_cell{0};
    Real others_mw{0};
  };

  [[nodiscard]] LTEMIMO_HOST_DEVICE int pieces() const { return divide_up(map.columns, team_threads); }

  LTEMIMO_HOST_DEVICE void fill(int column, int row) const {
    const Real east_m = (Lanes<Real>::index() + (static_cast<float>(column) + 0.5F)) * map.resolution_m;
    const Real north_m = (static_cast<float>(row) + 0.5F) * -map.resolution_m;
    Real common[2]{0, 0};
    for (int layer = 0; layer < 2 && map.common_fields != nullptr; ++layer)
      common[layer] =
          map.common_fields[layer].at(Lanes<Real>::load(map.folded_x_m + column), Real{map.folded_y_m[row]});
    Reception reception;
    for (int site = 0; site < map.site_count; ++site) {
      const MapSite& from = map.sites[site];
      hear(from, east_m - from.east_m, north_m - from.north_m, from.layer == 0 ? common[0] : common[1], reception);
    }
    const Real signal_mw = at_least(reception.best_mw, Real{1e-30F});
    const Real rsrp_dbm = binary_log(signal_mw / map.resource_elements) / log2_per_db;
    const Real sinr_db = binary_log(signal_mw / (reception.others_mw + map.noise_mw)) / log2_per_db;
    for (int i = 0; i < Lanes<Real>::count && column + i < map.columns; ++i) {
      const int pixel = row * map.columns + column + i;
      map.best_server[pixel] = static_cast<std::int32_t>(lane(reception.best_cell, i));
      map.rsrp_dbm[pixel] = lane(rsrp_dbm, i);
      map.sinr_db[pixel] = lane(sinr_db, i);
    }
  }

  /// The first two are the pixel's offset from the site.
  LTEMIMO_HOST_DEVICE void hear(const MapSite& site, Real direct_x, Real direct_y, Real common,
                                Reception& reception) const {
    Real x = direct_x;
    Real y = direct_y;
    for (int i = 0; i < map.shift_count; ++i) {
      const Real image_x = direct_x - map.shifts[i].east_m;
      const Real image_y = direct_y - map.shifts[i].north_m;
      const auto nearer = image_x * image_x + image_y * image_y < x * x + y * y;
      x = select(nearer, image_x, x);
      y = select(nearer, image_y, y);
    }
    const Real distance_m = square_root(x * x + y * y);
    const DistanceLaw& law = map.laws[site.law];
    const Real position = binary_log(distance_m + 1.0F) * static_cast<float>(DistanceLaw::steps_per_octave);
    const auto shadowing_db = [&](const float* deviations_db, const GaussianField& field) {
      const Real deviation_db = interpolate(deviations_db, DistanceLaw::entries, position);
      if (!any(deviation_db > 0.0F)) return Real{0};
      return deviation_db * (field.at(x, y) * site.own_shadowing + common * site.common_shadowing);
    };
    const Real gain_db = shadowing_db(law.los_shadowing_db, site.los_field) +
                         shadowing_db(law.nlos_shadowing_db, site.nlos_field) -
                         interpolate(law.loss_db, DistanceLaw::entries, position);
    const Real gain = binary_exp(at_least(gain_db, Real{-350}) * log2_per_db);
    const Real azimuth_turns = angle_rad(y, x) * (1 / two_pi);
    const Real zenith_turns = angle_rad(distance_m, Real{-site.rise_m}) * (1 / two_pi);
    for (int i = site.first_cell; i < site.end_cell; ++i) {
      const MapCell& cell = map.cells[i];
      const PortResponse<Real> port = cell.antenna.respond(azimuth_turns, zenith_turns);
      const Real mw = gain * (port.theta * port.theta * cell.theta_mw + port.phi * port.phi * cell.phi_mw);
      const auto better = mw * cell.bias > reception.best_biased_mw;
      reception.others_mw += select(better, reception.best_mw, mw);
      reception.best_mw = select(better, mw, reception.best_mw);
      reception.best_biased_mw = select(better, mw * cell.bias, reception.best_biased_mw);
      reception.best_cell = select(better, Real{cell.number}, reception.best_cell);
    }
  }
};

}  // namespace ltemimo
