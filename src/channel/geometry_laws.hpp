#pragma once

// The laws that give a link's chance of line of sight, and the spread of its departure zenith, from its geometry.

namespace ltemimo {

struct LinkGeometry {
  double distance_m = 0;  ///< Horizontal.
  double site_height_m = 0;
  double user_height_m = 0;
};

/// TR 38.901 Table 7.4.2-1, and its forerunners in M.2135.
namespace los_law {

/// C(d, hUT): how much likelier a high user of UMa is to see over the roofs.
[[nodiscard]] double height_advantage(const LinkGeometry& geometry);

[[nodiscard]] double uma(const LinkGeometry& geometry);
[[nodiscard]] double umi(const LinkGeometry& geometry);
[[nodiscard]] double rma(const LinkGeometry& geometry);
[[nodiscard]] double open_office(const LinkGeometry& geometry);
[[nodiscard]] double mixed_office(const LinkGeometry& geometry);
[[nodiscard]] double m2135_inh(const LinkGeometry& geometry);

}  // namespace los_law

struct DepartureZenith {
  double mean_lg_spread = 0;
  double sigma_lg_spread = 0;
  double offset_deg = 0;
};

/// TR 38.901 Tables 7.5-7 to 7.5-10, and their forerunners in TR 36.873.
namespace zenith_law {

struct Link : LinkGeometry {
  bool outdoor_los;
  bool through_wall;
  double ghz;
};

[[nodiscard]] DepartureZenith uma(const Link& link);
[[nodiscard]] DepartureZenith umi(const Link& link);
[[nodiscard]] DepartureZenith rma(const Link& link);
[[nodiscard]] DepartureZenith inh(const Link& link);
[[nodiscard]] DepartureZenith tr36873_uma(const Link& link);
[[nodiscard]] DepartureZenith tr36873_umi(const Link& link);

}  // namespace zenith_law
}  // namespace ltemimo
