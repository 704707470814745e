#include "channel/geometry_laws.hpp"

#include <algorithm>

#include "core/units.hpp"

namespace ltemimo::los_law {
namespace {

double urban(double distance_m, double decay_m) {
  if (distance_m <= 18) return 1;
  const double decay = std::exp(-distance_m / decay_m);
  return 18 / distance_m * (1 - decay) + decay;
}

/// 1 up to `start_m`.
double falling(double distance_m, double start_m, double decay_m) {
  return std::exp(-std::max(distance_m - start_m, 0.0) / decay_m);
}

}  // namespace

double height_advantage(const LinkGeometry& geometry) {
  const double d = geometry.distance_m;
  const double h = geometry.user_height_m;
  if (h <= 13 || d <= 18) return 0;
  return std::pow((h - 13) / 10, 1.5) * 1.25 * std::pow(d / 100, 3) * std::exp(-d / 150);
}

double uma(const LinkGeometry& geometry) { return urban(geometry.distance_m, 63) * (1 + height_advantage(geometry)); }
double umi(const LinkGeometry& geometry) { return urban(geometry.distance_m, 36); }
double rma(const LinkGeometry& geometry) { return falling(geometry.distance_m, 10, 1000); }

double open_office(const LinkGeometry& geometry) {
  const double d = geometry.distance_m;
  return d <= 49 ? falling(d, 5, 70.8) : 0.54 * falling(d, 49, 211.7);
}

double mixed_office(const LinkGeometry& geometry) {
  const double d = geometry.distance_m;
  return d < 6.5 ? falling(d, 1.2, 4.7) : 0.32 * falling(d, 6.5, 32.6);
}

double m2135_inh(const LinkGeometry& geometry) {
  return geometry.distance_m < 37 ? falling(geometry.distance_m, 18, 27) : 0.5;
}

}  // namespace ltemimo::los_law

namespace ltemimo::zenith_law {
namespace {

double lg(double x) { return std::log10(x); }
double km(const Link& link) { return link.distance_m / 1000; }
double above_street_m(const Link& link) { return link.user_height_m - 1.5; }

/// A low user counts as far from the site's height only in line of sight.
double above_site_m(const Link& link) {
  const double m = link.user_height_m - link.site_height_m;
  return link.outdoor_los ? std::abs(m) : std::max(m, 0.0);
}

DepartureZenith urban_macro(const Link& link, double nlos_offset_deg) {
  const double mean = std::max(-0.5, -2.1 * km(link) - 0.01 * above_street_m(link) + (link.outdoor_los ? 0.75 : 0.9));
  return link.outdoor_los ? DepartureZenith{mean, 0.4, 0} : DepartureZenith{mean, 0.49, nlos_offset_deg};
}

}  // namespace

DepartureZenith uma(const Link& link) {
  const double lg_f = lg(link.ghz);
  const double exponent =
      (0.208 * lg_f - 0.782) * lg(std::max(25.0, link.distance_m)) - 0.13 * lg_f + 2.03 - 0.07 * above_street_m(link);
  return urban_macro(link, 7.66 * lg_f - 5.96 - std::pow(10, exponent));
}

DepartureZenith umi(const Link& link) {
  if (link.outdoor_los) return {std::max(-0.21, -14.8 * km(link) + 0.01 * above_site_m(link) + 0.83), 0.35, 0};
  return {std::max(-0.5, -3.1 * km(link) + 0.01 * above_site_m(link) + 0.2), 0.35,
          -std::pow(10, -1.5 * lg(std::max(10.0, link.distance_m)) + 3.3)};
}

DepartureZenith rma(const Link& link) {
  const double height_term = -0.01 * above_street_m(link);
  if (link.outdoor_los && !link.through_wall) return {std::max(-1.0, -0.17 * km(link) + height_term + 0.22), 0.34, 0};
  return {std::max(-1.0, -0.19 * km(link) + height_term + 0.28), 0.3,
          to_deg(std::atan2(31.5, link.distance_m) - std::atan2(33.5, link.distance_m))};
}

DepartureZenith inh(const Link& link) {
  if (!link.outdoor_los) return {1.08, 0.36, 0};
  return {2.228 - 1.43 * lg(1 + link.ghz), 0.3 + 0.13 * lg(1 + link.ghz), 0};
}

DepartureZenith tr36873_uma(const Link& link) {
  return urban_macro(link,
                     -std::pow(10, -0.62 * lg(std::max(10.0, link.distance_m)) + 1.93 - 0.07 * above_street_m(link)));
}

DepartureZenith tr36873_umi(const Link& link) {
  const double mean = std::max(-0.5, -2.1 * km(link) + 0.01 * above_site_m(link) + (link.outdoor_los ? 0.75 : 0.9));
  if (link.outdoor_los) return {mean, 0.4, 0};
  return {mean, 0.6, -std::pow(10, -0.55 * lg(std::max(10.0, link.distance_m)) + 1.6)};
}

}  // namespace ltemimo::zenith_law
