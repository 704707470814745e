#include "network/user_area.hpp"

#include <algorithm>
#include <map>

#include "scenario/spacing.hpp"

namespace ltemimo {
namespace {

/// The median distance from a site to its nearest neighbour, within reason.
double default_margin_m(std::span<const Point> sites) {
  std::vector<double> nearest_m = spacings_m(sites, 1);
  const auto median = nearest_m.begin() + std::ssize(nearest_m) / 2;
  std::ranges::nth_element(nearest_m, median);
  return std::clamp(*median, 200.0, 5000.0);
}

Bounds bounds_of(std::span<const Point> places, double margin_m) {
  const auto [west, east] = std::ranges::minmax(places, {}, &Point::x);
  const auto [south, north] = std::ranges::minmax(places, {}, &Point::y);
  return {west.x - margin_m, south.y - margin_m, east.x + margin_m, north.y + margin_m};
}

/// Andrew's monotone chain.
std::vector<Point> convex_hull(std::vector<Point> places) {
  places = distinct(std::move(places));
  if (places.size() == 1) return places;
  std::vector<Point> hull;
  for (int half = 0; half < 2; ++half) {
    const std::size_t start = hull.size();
    for (const Point place : places) {
      while (hull.size() >= start + 2 && (hull.back() - hull[hull.size() - 2]).cross(place - hull.back()) <= 0)
        hull.pop_back();
      hull.push_back(place);
    }
    hull.pop_back();
    std::ranges::reverse(places);
  }
  return hull;
}

/// Places are together if a chain of touching squares joins theirs.
std::vector<std::vector<Point>> split_at_gaps(std::span<const Point> places, double square_m) {
  std::map<Point, std::vector<Point>> squares;
  for (const Point place : places)
    squares[{std::floor(place.x / square_m), std::floor(place.y / square_m)}].push_back(place);
  std::vector<std::vector<Point>> parts;
  while (!squares.empty()) {
    std::vector<Point>& part = parts.emplace_back();
    for (std::vector<Point> open{squares.begin()->first}; !open.empty();) {
      const auto square = squares.extract(open.back());
      open.pop_back();
      if (!square) continue;
      part.insert(part.end(), square.mapped().begin(), square.mapped().end());
      for (const double east : {-1, 0, 1}) {
        for (const double north : {-1, 0, 1}) open.push_back(square.key() + Point{east, north});
      }
    }
  }
  return parts;
}

}  // namespace

UserArea::UserArea(const Scenario& scenario, std::vector<Point> sites)
    : scenario_{scenario}, sites_{std::move(sites)}, grid_sites_{scenario.layout.sites.value()} {
  if (grid_sites_ > 0) {
    margin_m_ = scenario.layout.isd_m.value() / 2;
    return;
  }
  sites_ = distinct(std::move(sites_));
  margin_m_ = scenario.users.radius_m ? *scenario.users.radius_m : default_margin_m(sites_);
  if (!is_a_limit()) find_regions();
}

void UserArea::find_regions() {
  frame_ = ground_frame(scenario_.layout);
  std::vector<Point> on_ground;
  for (const Point site : sites_) on_ground.push_back(frame_.to_ground(site));
  double area_m2 = 0;
  // Two towns of one list do not surround the land between them.
  for (std::vector<Point>& part : split_at_gaps(on_ground, std::max(10'000.0, 3 * margin_m_))) {
    std::vector<Point> hull = convex_hull(std::move(part));
    // The box has round sides, so that a site more or less seldom changes it, and users keep their places.
    const auto [west, south, east, north] = bounds_of(hull, margin_m_);
    const double step_m = std::exp2(std::floor(std::log2(std::max(east - west, north - south))));
    const Point corner = step_m * Point{std::floor(west / step_m), std::floor(south / step_m)};
    const Point sides = step_m * Point{std::ceil(east / step_m), std::ceil(north / step_m)} - corner;
    area_m2 += sides.x * sides.y;
    regions_.push_back({std::move(hull), corner, sides, area_m2});
  }
}

bool UserArea::covers(const Region& region, Point on_ground) const {
  bool inside = region.hull.size() > 2;
  Point from = region.hull.back();
  for (const Point to : region.hull) {
    const Point edge = to - from;
    const Point offset = on_ground - from;
    const double along = edge == Point{} ? 0 : std::clamp(offset.dot(edge) / edge.squared_length(), 0.0, 1.0);
    if ((offset - along * edge).squared_length() <= margin_m_ * margin_m_) return true;
    inside = inside && edge.cross(offset) >= 0;
    from = to;
  }
  return inside;
}

bool UserArea::is_a_limit() const {
  return scenario_.users.area_m || scenario_.users.radius_m || scenario_.layout.wrap_around.value();
}

Bounds UserArea::bounds_m() const {
  return scenario_.users.area_m ? *scenario_.users.area_m : bounds_of(sites_, margin_m_);
}

Bounds UserArea::outer_bounds_m() const {
  const double corner_m = grid_sites_ > 0 && !scenario_.users.area_m ? margin_m_ * (2 / std::numbers::sqrt3 - 1) : 0;
  const auto [west, south, east, north] = bounds_m();
  return {west - corner_m, south, east + corner_m, north};
}

std::optional<Point> UserArea::propose(RandomStream& random) const {
  if (const auto& area = scenario_.users.area_m)
    return Point{random.uniform((*area)[0], (*area)[2]), random.uniform((*area)[1], (*area)[3])};
  if (grid_sites_ > 0) {
    // A site's hexagon is three rhombi, each spanned by two corners 120 degrees apart.
    const Point centre = sites_[random.below(grid_sites_)];
    const double corner_m = 2 * margin_m_ / std::numbers::sqrt3;
    const double angle_deg = 120 * random.below(3);
    const Point along = Point::polar(corner_m * random.uniform(), angle_deg);
    return centre + along + Point::polar(corner_m * random.uniform(), angle_deg + 120);
  }
  if (regions_.empty()) {
    // Discs overlap. A point counts only when drawn from its nearest site, which makes their union uniform.
    const Point site = sites_[random.below(static_cast<int>(sites_.size()))];
    const double distance_m = margin_m_ * std::sqrt(random.uniform());
    const Point place = site + Point::polar(distance_m, random.uniform(0, 360));
    const double own = (place - site).squared_length();
    const bool nearest =
        std::ranges::none_of(sites_, [&](Point other) { return (place - other).squared_length() < own; });
    return nearest ? std::optional{place} : std::nullopt;
  }
  const auto region =
      std::ranges::lower_bound(regions_, random.uniform() * regions_.back().area_up_to_m2, {}, &Region::area_up_to_m2);
  const Point place = region->corner + Point{random.uniform(0, region->sides.x), random.uniform(0, region->sides.y)};
  const auto has_it = [&](const Region& each) { return covers(each, place); };
  if (!has_it(*region) || std::any_of(regions_.begin(), region, has_it)) return std::nullopt;
  return frame_.to_layout(place);
}

bool UserArea::contains(Point place) const {
  if (const auto& area = scenario_.users.area_m)
    return place.x >= (*area)[0] && place.y >= (*area)[1] && place.x <= (*area)[2] && place.y <= (*area)[3];
  if (!regions_.empty())
    return std::ranges::any_of(regions_, [&](const Region& region) { return covers(region, frame_.to_ground(place)); });
  return std::ranges::any_of(std::span{sites_}.first(grid_sites_ > 0 ? grid_sites_ : sites_.size()), [&](Point site) {
    const Point offset = place - site;
    if (grid_sites_ == 0) return offset.squared_length() <= margin_m_ * margin_m_;
    // Halfway to the neighbours at 30 and at 90 degrees.
    const double north_m = std::abs(offset.y);
    return std::max(std::abs(offset.x) * std::numbers::sqrt3 + north_m, 2 * north_m) <= 2 * margin_m_;
  });
}

}  // namespace ltemimo
