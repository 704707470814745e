#pragma once

#include "coverage/map_clusters.hpp"

namespace ltemimo {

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
  static constexpr int los = static_cast<int>(Condition::los);
  static constexpr int nlos = static_cast<int>(Condition::nlos);
  /// A site is faint if it is this far below the second strongest, before any antenna.
  static constexpr float faint_db = 20;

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
    const Real ground_x_m = Lanes<Real>::load(map.folded_x_m + column);
    const Real ground_y_m{map.folded_y_m[row]};
    Real common[2]{0, 0};
    LTEMIMO_ROLLED
    for (int layer = 0; layer < 2; ++layer) {
      if (map.layers[layer].common_shadowing > 0)
        common[layer] = map.layers[layer].common_field.at(ground_x_m, ground_y_m);
    }
    Real car_db{0};
    if (map.shelter != nullptr) {
      car_db = select(map.shelter->cars.at(ground_x_m, ground_y_m) < Real{map.car_level},
                      car_loss_db(map.shelter->car_loss.at(ground_x_m, ground_y_m)), Real{0});
    }

    const Real through_car = binary_exp(car_db * -log2_per_db);
    const Real faint_dbm = second_strongest_dbm(east_m, north_m) - faint_db;
    Reception reception;
    for (int site = 0; site < map.site_count; ++site) {
      const MapSite& from = map.sites[site];
      const MapBearing<Real> to = bearing(from, east_m, north_m);
      const Real los_weight = line_of_sight(site, to);
      Real gains[2];
      LTEMIMO_ROLLED
      for (int state = 0; state < 2; ++state)
        gains[state] = path_gain(site, to, state, state == los ? los_weight : Real{1} - los_weight,
                                 from.layer == 0 ? common[0] : common[1]);
      hear(site, to, gains, binary_exp(at_least(faint_dbm - from.power_dbm, Real{-350}) * log2_per_db), through_car,
           reception);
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

  /// From the site's nearest image.
  [[nodiscard]] LTEMIMO_HOST_DEVICE MapBearing<Real> bearing(const MapSite& site, Real east_m, Real north_m) const {
    const Real direct_x = east_m - site.east_m;
    const Real direct_y = north_m - site.north_m;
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
    return {x, y, binary_log(distance_m + 1.0F) * static_cast<float>(DistanceLaw::steps_per_octave),
            angle_rad(y, x) * (1 / two_pi), angle_rad(distance_m, Real{-site.rise_m}) * (1 / two_pi)};
  }

  /// By the sites' power and distance alone.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real second_strongest_dbm(Real east_m, Real north_m) const {
    Real first{-1000};
    Real second{-1000};
    for (int site = 0; site < map.site_count; ++site) {
      const MapSite& from = map.sites[site];
      const Real dbm = Real{from.power_dbm} - interpolate(map.laws[from.law].states[nlos].loss_db, DistanceLaw::entries,
                                                          bearing(from, east_m, north_m).position);
      second = at_least(second, at_most(first, dbm));
      first = at_least(first, dbm);
    }
    return second;
  }

  [[nodiscard]] LTEMIMO_HOST_DEVICE Real line_of_sight(int site, const MapBearing<Real>& to) const {
    const MapLayer& layer = map.layers[map.sites[site].layer];
    Real margin = interpolate(map.laws[map.sites[site].law].los_level, DistanceLaw::entries, to.position);
    if (layer.sight_varies) margin += layer.fields[site].line_of_sight.at(to.east_m, to.north_m);
    return soft_line_of_sight(margin, map.line_of_sight_steepness);
  }

  /// What one state brings, at this weight.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real path_gain(int site, const MapBearing<Real>& to, int state, Real weight,
                                                   Real common) const {
    if (!any(weight > 0.0F)) return Real{0};
    const MapLayer& layer = map.layers[map.sites[site].layer];
    const DistanceLaw::State& tables = map.laws[map.sites[site].law].states[state];
    Real gain_db = -interpolate(tables.loss_db, DistanceLaw::entries, to.position);
    if (const Real deviation_db = interpolate(tables.shadowing_db, DistanceLaw::entries, to.position);
        any(deviation_db > 0.0F)) {
      const Real own = layer.fields[site].large_scale[state][lsp::sf].at(to.east_m, to.north_m);
      gain_db += deviation_db * (own * layer.own_shadowing + common * layer.common_shadowing);
    }
    return weight * binary_exp(at_least(gain_db, Real{-300}) * log2_per_db);
  }

  /// `gains` are the two states'. One that is under `faint_gain` has its clusters taken as one.
  LTEMIMO_HOST_DEVICE void hear(int number, const MapBearing<Real>& to, const Real* gains, Real faint_gain,
                                Real through_car, Reception& reception) const {
    const MapSite& site = map.sites[number];
    const MapLayer& layer = map.layers[site.layer];
    MapClusters<Real> clusters[2];
    LTEMIMO_ROLLED
    for (int state = 0; state < 2; ++state) {
      if (!layer.clusters || !any(gains[state] > 0.0F)) continue;
      const DistanceLaw::State& tables = map.laws[site.law].states[state];
      clusters[state].aim(layer.laws[state], tables, to);
      if (any(gains[state] > faint_gain)) clusters[state].find(layer.fields[number], state, tables.sigma_lg_zsd, to);
    }
    for (int i = site.first_cell; i < site.end_cell; ++i) {
      const MapCell& cell = map.cells[i];
      const PortResponse<Real> direct = cell.antenna.respond(to.azimuth_turns, to.zenith_turns);
      Polarised<Real> gain;
      if (!layer.clusters) gain.add(direct, gains[los] + gains[nlos], Real{1});
      LTEMIMO_ROLLED
      for (int state = 0; state < 2; ++state) {
        if (!layer.clusters) break;
        const Real strong = select(gains[state] > faint_gain, gains[state], Real{0});
        const Real faint = gains[state] - strong;
        if (any(strong > 0.0F)) gain.add(clusters[state].gain(cell.antenna, direct), strong);
        if (any(faint > 0.0F)) gain.add(clusters[state].rough_gain(cell.antenna, direct, to), faint);
      }
      const Real mw =
          through_car * cell.mw * (gain.vertical + (gain.horizontal - gain.vertical) * map.horizontal_share);
      const auto better = mw * cell.bias > reception.best_biased_mw;
      reception.others_mw += select(better, reception.best_mw, mw);
      reception.best_mw = select(better, mw, reception.best_mw);
      reception.best_biased_mw = select(better, mw * cell.bias, reception.best_biased_mw);
      reception.best_cell = select(better, Real{cell.number}, reception.best_cell);
    }
  }
};

}  // namespace ltemimo
