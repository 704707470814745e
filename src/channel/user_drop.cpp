#include "channel/user_drop.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>
#include <span>

#include "scenario/population.hpp"

namespace ltemimo {
namespace {

/// The median distance from a site to its nearest neighbour, within reason.
double default_radius_m(const std::vector<Site>& sites) {
  constexpr double least_m = 200;
  constexpr double most_m = 5000;
  if (sites.size() == 1) return least_m;
  // Of a long list, a sample is enough.
  const std::size_t stride = 1 + sites.size() / 2000;
  std::vector<double> nearest_squared;
  for (std::size_t i = 0; i < sites.size(); i += stride) {
    const Site& site = sites[i];
    double nearest = most_m * most_m;
    for (const Site& other : sites) {
      if (&other != &site) nearest = std::min(nearest, (other.position - site.position).squared_length());
    }
    nearest_squared.push_back(nearest);
  }
  const auto median = nearest_squared.begin() + std::ssize(nearest_squared) / 2;
  std::ranges::nth_element(nearest_squared, median);
  return std::max(std::sqrt(*median), least_m);
}

}  // namespace

UserDrop::UserDrop(const Scenario& scenario, const Deployment& deployment, DropSeed seed)
    : scenario_{scenario}, deployment_{deployment}, seed_{seed} {
  if (scenario.layout.sites == 0 && !scenario.users.area_m) {
    radius_m_ = scenario.users.radius_m ? *scenario.users.radius_m : default_radius_m(deployment.sites);
  }
  for (const Site& site : deployment.sites) {
    if (site.small) small_sites_.push_back(site.position);
  }
  if (scenario.users.density.empty()) return;
  const auto [west, south, east, north] = outer_bounds_m();
  const double half_x_m = scenario.users.density_spread_x_m.value() / 2;
  const double half_y_m = scenario.users.density_spread_y_m.value() / 2;
  double total = 0;
  for (const auto& [x, y, weight] : scenario.users.density) {
    if (x + half_x_m > west && x - half_x_m < east && y + half_y_m > south && y - half_y_m < north) total += weight;
    weight_up_to_.push_back(total);
  }
}

std::array<double, 4> UserDrop::outer_bounds_m() const {
  const bool hexagons = scenario_.layout.sites > 0 && !scenario_.users.area_m;
  const double corner_m = hexagons ? scenario_.layout.isd_m.value() * (1 / std::numbers::sqrt3 - 0.5) : 0;
  const auto [west, south, east, north] = bounds_m();
  return {west - corner_m, south, east + corner_m, north};
}

std::array<double, 4> UserDrop::bounds_m() const {
  if (scenario_.users.area_m) return *scenario_.users.area_m;
  const double margin_m = scenario_.layout.sites > 0 ? scenario_.layout.isd_m.value() / 2 : radius_m_;
  std::array bounds{HUGE_VAL, HUGE_VAL, -HUGE_VAL, -HUGE_VAL};
  for (const Site& site : deployment_.sites) {
    const auto [x, y] = site.position;
    bounds = {std::min(bounds[0], x - margin_m), std::min(bounds[1], y - margin_m), std::max(bounds[2], x + margin_m),
              std::max(bounds[3], y + margin_m)};
  }
  return bounds;
}

Point UserDrop::propose_in_hotspot(const GroupSpec& group, RandomStream& random) const {
  const Point centre = group.hotspot_x_m ? Point{*group.hotspot_x_m, group.hotspot_y_m.value()}
                                         : small_sites_[random.below(static_cast<int>(small_sites_.size()))];
  const double distance_m = group.hotspot_radius_m.value() * std::sqrt(random.uniform());
  return centre + Point::polar(distance_m, random.uniform(0, 360));
}

std::optional<Point> UserDrop::propose(RandomStream& random) const {
  if (const auto& area = scenario_.users.area_m) {
    return Point{random.uniform((*area)[0], (*area)[2]), random.uniform((*area)[1], (*area)[3])};
  }
  const std::vector<Site>& sites = deployment_.sites;
  if (const int grid_sites = scenario_.layout.sites.value(); grid_sites > 0) {
    // A site's hexagon is three rhombi, each spanned by two corners 120 degrees apart.
    const Point centre = sites[random.below(grid_sites)].position;
    const double corner_m = scenario_.layout.isd_m.value() / std::numbers::sqrt3;
    const double angle_deg = 120 * random.below(3);
    const Point along = Point::polar(corner_m * random.uniform(), angle_deg);
    return centre + along + Point::polar(corner_m * random.uniform(), angle_deg + 120);
  }
  // Discs overlap. A point counts only when drawn from its nearest site, which makes their union uniform.
  const Site& site = sites[random.below(static_cast<int>(sites.size()))];
  const double distance_m = radius_m_ * std::sqrt(random.uniform());
  const Point place = site.position + Point::polar(distance_m, random.uniform(0, 360));
  const double own = (place - site.position).squared_length();
  const bool nearest = std::ranges::none_of(sites, [&](const Site& other) {
    const double theirs = (place - other.position).squared_length();
    return theirs < own || (theirs == own && &other < &site);
  });
  return nearest ? std::optional{place} : std::nullopt;
}

std::optional<Point> UserDrop::propose_by_density(RandomStream& random) const {
  const UserSettings& users = scenario_.users;
  const auto chosen = std::ranges::upper_bound(weight_up_to_, random.uniform() * weight_up_to_.back());
  if (chosen == weight_up_to_.end()) return std::nullopt;
  const DensityPoint& point = users.density[chosen - weight_up_to_.begin()];
  const Point place{point.x_m + users.density_spread_x_m.value() * random.uniform(-0.5, 0.5),
                    point.y_m + users.density_spread_y_m.value() * random.uniform(-0.5, 0.5)};
  return is_in_area(place) ? std::optional{place} : std::nullopt;
}

bool UserDrop::is_in_area(Point place) const {
  if (const auto& area = scenario_.users.area_m)
    return place.x >= (*area)[0] && place.y >= (*area)[1] && place.x <= (*area)[2] && place.y <= (*area)[3];
  const std::span<const Site> sites = deployment_.sites;
  const int grid_sites = scenario_.layout.sites.value();
  return std::ranges::any_of(grid_sites > 0 ? sites.first(grid_sites) : sites, [&](const Site& site) {
    const Point offset = place - site.position;
    if (grid_sites == 0) return offset.squared_length() <= radius_m_ * radius_m_;
    // Halfway to the neighbours at 30 and at 90 degrees.
    const double north_m = std::abs(offset.y);
    return std::max(std::abs(offset.x) * std::numbers::sqrt3 + north_m, 2 * north_m) <= scenario_.layout.isd_m.value();
  });
}

Point UserDrop::draw_position(int user, std::int64_t round) const {
  const double min_m = scenario_.users.min_distance_m.value();
  const std::optional<int> group = group_of(scenario_, user);
  const bool in_hotspot = group && scenario_.group[*group].hotspot_radius_m;
  RandomStream random{seed_.in_round(round), Purpose::user_position, user};
  constexpr int max_rejections = 10'000;
  constexpr int max_misses = 1'000'000;
  const bool by_density = !in_hotspot && !weight_up_to_.empty();
  for (int rejections = 0, misses = 0; rejections < max_rejections && misses < max_misses;) {
    const std::optional<Point> place = in_hotspot   ? propose_in_hotspot(scenario_.group[*group], random)
                                       : by_density ? propose_by_density(random)
                                                    : propose(random);
    misses += by_density && !place ? 1 : 0;
    if (!place) continue;
    const auto too_near = [&](const Site& site) {
      const double least_m = site.small ? scenario_.small_cells.min_distance_m : min_m;
      return deployment_.offset(site, *place).squared_length() < least_m * least_m;
    };
    if (std::ranges::none_of(deployment_.sites, too_near)) return *place;
    ++rejections;
  }
  if (in_hotspot) {
    const std::string key = fmt::format("group[{}].hotspot_radius_m", *group);
    throw InputError{key + " leaves no room outside the sites' min_distance_m. Raise it, or move the hotspot.", key};
  }
  if (by_density) {
    throw InputError{
        "users.density has next to no weight where users may fall. Check its coordinates, or widen users.radius_m or "
        "users.area_m.",
        "users.density"};
  }
  throw InputError{fmt::format("users.min_distance_m is {}, which leaves no room for users between the sites. "
                               "Lower it, or widen users.radius_m or users.area_m.",
                               min_m),
                   "users.min_distance_m"};
}

Terminal UserDrop::terminal(int user) const {
  const UserSettings& common = scenario_.users;
  // Every trait is drawn for every user, so that one setting does not move the draws behind another.
  RandomStream random{seed_, Purpose::user_traits, user};
  const double heading_deg = random.uniform(0, 360);
  const double array_axis_deg = random.uniform(0, 360);
  const ModelTable& model = model_table(scenario_.channel.model);
  const Building building = draw_building(model.walls, common.high_loss_fraction, random);
  const std::optional<int> group = group_of(scenario_, user);
  double indoor_fraction = common.indoor_fraction.value();
  if (group) indoor_fraction = scenario_.group[*group].indoor_fraction.value_or(indoor_fraction);
  const bool indoor = random.uniform() < indoor_fraction;
  const int floor = random.below(4 + random.below(5));  // Of 4 to 8, TR 36.873 Table 6-1.
  const bool in_car = random.uniform() < common.car_fraction.value() && !indoor;
  const double car_loss_db = 9 + 5 * random.normal();  // TR 38.901 §7.4.3.2
  const bool four_antennas = random.uniform() < common.four_antenna_fraction;

  const UserSpec drawn{.height_m = common.height_m.value() + (indoor && model.floors ? 3 * floor : 0),
                       .indoor = indoor,
                       .in_car = in_car,
                       .antennas = four_antennas ? 4 : common.antennas};
  const bool listed = user < std::ssize(scenario_.user);
  const UserSpec& spec = listed ? scenario_.user[user] : drawn;
  const Motion motion = motion_of(scenario_, user);
  Point position = listed ? Point{spec.x_m, spec.y_m} : draw_position(user);
  if (motion.movement == Movement::street_grid) {
    const auto off_street = [&](double m) { return std::remainder(m, scenario_.mobility.block_m); };
    double& across = std::abs(off_street(position.x)) < std::abs(off_street(position.y)) ? position.x : position.y;
    across -= off_street(across);
  }
  return {.position = position,
          .height_m = spec.height_m,
          .indoor = spec.indoor,
          .building = spec.indoor && model.walls != Walls::none ? std::optional{building} : std::nullopt,
          .car_loss_db = spec.in_car ? car_loss_db : 0,
          .speed_kmh = motion.speed_kmh,
          .heading_deg = motion.heading_deg ? 90 - *motion.heading_deg : heading_deg,
          .array_axis_deg = array_axis_deg,
          .antennas = spec.antennas.value_or(common.antennas),
          .group = group,
          .movement = motion.movement};
}

}  // namespace ltemimo
