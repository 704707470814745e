#pragma once

// What lies in the vertical plane between a mast and one place. `Across` takes the samples along it: see `Rows`.

#include "core/rows.hpp"
#include "ground/ground.hpp"
#include "propagation/local/diffraction.hpp"

// A GPU's thread takes one sample at a time, and would wait for each load alone.
#ifdef __CUDA_ARCH__
#define LTEMIMO_MARCH_LOOP _Pragma("unroll 4")
#else
#define LTEMIMO_MARCH_LOOP LTEMIMO_ROLLED
#endif

namespace ltemimo {

/// A `HeightGrid` as either back end reads it. Places are as its `pixel` gives them.
struct GridView {
  const float* metres = nullptr;
  int columns = 0;
  int rows = 0;
  float pixels_per_m = 0;

  template <class Wide>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Wide nearest(Wide column, Wide row) const {
    column = held(column, columns - 1) + 0.5F;
    row = held(row, rows - 1) + 0.5F;
    float found[Lanes<Wide>::count];
    LTEMIMO_UNROLL
    for (int i = 0; i < Lanes<Wide>::count; ++i) found[i] = *at(lane(column, i), lane(row, i));
    return Lanes<Wide>::load(found);
  }

  template <class Wide>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Wide interpolated(Wide column, Wide row) const {
    column = held(column, columns - 1);
    row = held(row, rows - 1);
    const Wide left = held(nearest_integer(column - 0.5F), columns - 2);
    const Wide top = held(nearest_integer(row - 0.5F), rows - 2);
    float corners[4][Lanes<Wide>::count];
    LTEMIMO_UNROLL
    for (int i = 0; i < Lanes<Wide>::count; ++i) {
      const float* first = at(lane(left, i), lane(top, i));
      for (int corner = 0; corner < 4; ++corner) corners[corner][i] = first[corner / 2 * columns + corner % 2];
    }
    Wide along[2];
    for (int line = 0; line < 2; ++line) {
      const Wide west = Lanes<Wide>::load(corners[2 * line]);
      along[line] = west + (column - left) * (Lanes<Wide>::load(corners[2 * line + 1]) - west);
    }
    return along[0] + (row - top) * (along[1] - along[0]);
  }

 private:
  template <class Wide>
  [[nodiscard]] LTEMIMO_HOST_DEVICE static Wide held(Wide index, int last) {
    return at_most(at_least(index, Wide{0}), Wide{static_cast<float>(last)});
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE const float* at(float column, float row) const {
    return metres + static_cast<int>(row) * columns + static_cast<int>(column);
  }
};

struct GridPlace {
  float column = 0;
  float row = 0;
};

struct GroundView {
  GridView terrain;  ///< Its heights are null if it is flat, like the next's if nothing is mapped.
  GridView cover;

  [[nodiscard]] bool exists() const { return terrain.metres != nullptr || cover.metres != nullptr; }
};

/// Where a mast stands.
struct MastFoot {
  GridPlace on_terrain;
  GridPlace on_cover;
  float altitude_m = 0;
};

/// What the march finds.
struct Obstruction {
  static constexpr float clear_v = -100;

  bool mapped = false;  ///< Whether what stands round the place is known.
  float rise_m = 0;     ///< Of the mast's antenna over the user's.
  /// P.1812's diffraction, less that over a plane. A distance law has that much already, as its breakpoint.
  float terrain_db = 0;
  float depth_m = 0;          ///< Of the straight path, under roofs and trees.
  float edge_db = 0;          ///< The knife-edge loss at the worst of those.
  float v = clear_v;          ///< The diffraction parameter of the worst of all. Above 0, there is no line of sight.
  float departure_slope = 0;  ///< Of each end's horizon, above the straight path.
  float arrival_slope = 0;
};

template <class Across>
class March {
 public:
  /// The place lies `east_m` and `north_m` from the mast. The first two must outlive it.
  LTEMIMO_HOST_DEVICE March(const GroundView& ground, const MastFoot& foot, float east_m, float north_m, float ghz)
      : ground_{ground},
        foot_{foot},
        east_m_{east_m},
        north_m_{north_m},
        length_m_{at_least(square_root(east_m * east_m + north_m * north_m), 1.0F)},
        path_{length_m_ / 1000, ghz, radius_km} {}

  /// Heights are above the terrain.
  [[nodiscard]] LTEMIMO_HOST_DEVICE Obstruction between(float site_m, float user_m, bool indoor) const {
    Obstruction found{.rise_m = site_m - user_m};
    if (ground_.terrain.metres != nullptr) {
      found.rise_m += foot_.altitude_m - terrain_at(1.0F);
      cross_terrain(site_m, user_m, found);
    }
    if (ground_.cover.metres != nullptr) cross_cover(foot_.altitude_m + site_m, indoor, found);
    return found;
  }

 private:
  using R = Rows<float, Across>;
  using Wide = typename R::Wide;

  static constexpr float radius_km = effective_radius_km(usual_lapse);
  static constexpr float terrain_step_m = 20;
  static constexpr float most_terrain_steps = 128;
  static constexpr float most_cover_samples = 256;
  /// What is this near to an end is taken for its own roof, or for an error in its place. Like the next.
  static constexpr float mast_margin_m = 25;
  static constexpr float user_margin_m = 4;
  static constexpr float widest_own_building_m = 40;
  static constexpr float lowest = -1e9F;

  /// `Horizons` over the samples so far.
  struct Scan {
    Wide from_site{lowest};
    Wide from_user{lowest};
    Wide edge{lowest};

    /// `part` is the sample's share of the way from the mast.
    LTEMIMO_HOST_DEVICE void add(Wide over_m, Wide part) {
      const Wide inverse = Wide{1} / (part * (Wide{1} - part));
      from_site = at_least(over_m * inverse * (Wide{1} - part), from_site);
      from_user = at_least(over_m * inverse * part, from_user);
      edge = at_least(over_m * square_root(inverse), edge);
    }
    [[nodiscard]] LTEMIMO_HOST_DEVICE Horizons<float> over(float km) const {
      return {R::most(from_site) / km, R::most(from_user) / km, R::most(edge) / square_root(500 * km)};
    }
  };

  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real terrain_at(Real part) const {
    const GridView& grid = ground_.terrain;
    return grid.interpolated(part * (east_m_ * grid.pixels_per_m) + foot_.on_terrain.column,
                             part * (-north_m_ * grid.pixels_per_m) + foot_.on_terrain.row);
  }
  template <class Real>
  [[nodiscard]] LTEMIMO_HOST_DEVICE Real cover_at(Real part) const {
    const GridView& grid = ground_.cover;
    return grid.nearest(part * (east_m_ * grid.pixels_per_m) + foot_.on_cover.column,
                        part * (-north_m_ * grid.pixels_per_m) + foot_.on_cover.row);
  }
  [[nodiscard]] LTEMIMO_HOST_DEVICE Wide bulge_m(Wide part) const {
    return part * (Wide{1} - part) * (500 * path_.km * path_.km / radius_km);
  }

  LTEMIMO_HOST_DEVICE void cross_terrain(float site_m, float user_m, Obstruction& found) const {
    const float steps = at_most(at_least(ceilf(length_m_ / terrain_step_m), 2.0F), most_terrain_steps);
    Scan round;
    Scan flat;
    Wide highest_m{lowest};
    Wide sum_m{0};
    Wide moment_m{0};
    LTEMIMO_MARCH_LOOP
    for (int first = 1, end = static_cast<int>(steps); first < end; first += R::step) {
      // Spare lanes repeat the last sample.
      const Wide part = at_most(R::index(first), Wide{steps - 1}) * (1 / steps);
      const Wide over_m = terrain_at(part) + part * found.rise_m - (foot_.altitude_m + site_m);
      round.add(over_m + bulge_m(part), part);
      flat.add(over_m, part);
      highest_m = at_least(over_m, highest_m);
      const Wide counted_m = select(R::index(first) < Wide{steps}, over_m, Wide{0});
      sum_m += counted_m;
      moment_m += counted_m * part;
    }
    const Horizons<float> horizons = round.over(path_.km);
    const Horizons<float> slopes = flat.over(path_.km);
    // The least-squares line, from the integrals of the heights between the samples.
    const float mean = (R::sum(sum_m) - (site_m + user_m) / 2) / steps;
    const float moment = (R::sum(moment_m) - user_m / 2 + (user_m - site_m) / (6 * steps)) / steps;
    const float top_m = R::most(highest_m);
    site_m = at_least(site_m, 1.0F);  // P.1812's least.
    user_m = at_least(user_m, 1.0F);
    const float site_over_m =
        effective_height_m(site_m, 6 * moment - 4 * mean, top_m, slopes.from_site, slopes.from_user);
    const float user_over_m =
        effective_height_m(user_m, 2 * mean - 6 * moment, top_m, slopes.from_user, slopes.from_site);

    const float v = path_.bullington_v(horizons);
    float db = path_.bullington_db(v);
    if (const float sphere_db = path_.spherical_db(site_over_m, user_over_m); sphere_db > 0) {
      db += at_least(
          sphere_db - path_.bullington_db(path_.bullington_v(path_.smooth_horizons(site_over_m, user_over_m))), 0.0F);
    }
    const float plane_v = -square_root(8 * site_m * user_m / (path_.wavelength_m() * length_m_));
    found.terrain_db = at_least(db - path_.bullington_db(plane_v), 0.0F);
    if (v <= 0) return;
    found.v = v;
    found.departure_slope = horizons.from_site / 1000;
    found.arrival_slope = horizons.from_user / 1000;
  }

  /// Samples are a pixel apart at the user, where the path is lowest. On a long path they spread out from there.
  LTEMIMO_HOST_DEVICE void cross_cover(float antenna_m, bool indoor, Obstruction& found) const {
    found.mapped = cover_at(1.0F) > unmapped_ground;
    const float pixel_m = 1 / ground_.cover.pixels_per_m;
    float start_m = user_margin_m;
    // The entry loss stands for an indoor user's own building.
    while (indoor && start_m < widest_own_building_m && cover_at(1 - (start_m + pixel_m / 2) / length_m_) > open_ground)
      start_m += pixel_m;
    const float span_m = length_m_ - mast_margin_m - start_m;
    if (span_m <= 0) return;
    const float samples = at_most(ceilf(span_m / pixel_m), most_cover_samples);
    const float growth_m = at_least(span_m - samples * pixel_m, 0.0F) / (samples * samples);
    Scan scan;
    Wide depth_m{0};
    LTEMIMO_MARCH_LOOP
    for (int first = 0, end = static_cast<int>(samples); first < end; first += R::step) {
      const Wide from = R::index(first);
      const Wide from_m = at_most(from * (from * growth_m + pixel_m), Wide{span_m});
      const Wide to_m = at_most((from + 1.0F) * ((from + 1.0F) * growth_m + pixel_m), Wide{span_m});
      const Wide part = Wide{1} - ((from_m + to_m) * 0.5F + start_m) * (1 / length_m_);
      const Wide over_m =
          select(from < Wide{samples}, cover_at(part) + bulge_m(part) + part * found.rise_m - antenna_m, Wide{lowest});
      scan.add(over_m, part);
      depth_m += select(over_m > 0.0F, to_m - from_m, Wide{0});
    }
    const Horizons<float> horizons = scan.over(path_.km);
    const float v = horizons.edge / square_root(path_.wavelength_m());
    found.depth_m = R::sum(depth_m);
    found.edge_db = knife_edge_db(v);
    found.v = at_least(v, found.v);
    // The wave goes round a tower, and not over it: it leaves level at the most, and comes down at some 45 degrees.
    const float slope = found.rise_m / length_m_;
    found.departure_slope = at_least(at_most(horizons.from_site / 1000, slope), found.departure_slope);
    found.arrival_slope = at_least(at_most(horizons.from_user / 1000, 1.0F), found.arrival_slope);
  }

  const GroundView& ground_;
  const MastFoot& foot_;
  float east_m_;
  float north_m_;
  float length_m_;
  RadioPath<float> path_;
};

}  // namespace ltemimo
