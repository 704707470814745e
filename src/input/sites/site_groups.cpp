#include "input/sites/site_groups.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <tuple>

namespace ltemimo {
namespace {

Point position_of(const SiteRow& row) { return {row.cell.x_m, row.cell.y_m}; }

std::optional<double> bearing_deg(const CellSpec& cell) {
  return cell.azimuth_deg ? std::optional{std::fmod(*cell.azimuth_deg + 360, 360)} : std::nullopt;
}

void move_to(Point place, SiteRow& row, Grouping& grouping) {
  const double distance_m = (place - position_of(row)).length();
  grouping.moved += distance_m > 0 ? 1 : 0;
  grouping.furthest_m = std::max(grouping.furthest_m, distance_m);
  row.cell.x_m = place.x;
  row.cell.y_m = place.y;
}

void group_by_name(std::vector<SiteRow>& rows, double reach_m, Grouping& grouping) {
  std::map<std::string, std::vector<SiteRow*>> sites;
  for (SiteRow& row : rows) {
    if (!row.site.empty()) sites[row.site].push_back(&row);
  }
  for (const auto& [name, members] : sites) {
    std::vector<Point> places;
    for (const SiteRow* row : members) places.push_back(position_of(*row));
    const Point middle = middle_of(places);
    for (SiteRow* row : members) {
      if ((position_of(*row) - middle).length() <= reach_m) {
        move_to(middle, *row, grouping);
      } else {
        grouping.strays.push_back(row->line);
      }
    }
  }
  std::ranges::sort(grouping.strays);
}

/// The sectors on one roof are often surveyed one by one. Places that share an azimuth are different sites.
void group_by_place(std::vector<SiteRow>& rows, Grouping& grouping) {
  constexpr double reach_m = 10;
  struct Spot {
    Point place;
    std::set<double> bearings_deg{};
    std::vector<SiteRow*> rows{};
  };
  std::vector<Spot> spots;
  std::map<std::pair<double, double>, std::size_t> spot_at;
  for (SiteRow& row : rows) {
    if (!row.site.empty() || !row.cell.azimuth_deg) continue;
    const auto [entry, is_new] = spot_at.try_emplace({row.cell.x_m, row.cell.y_m}, spots.size());
    if (is_new) spots.push_back({position_of(row)});
    spots[entry->second].bearings_deg.insert(bearing_deg(row.cell).value());
    spots[entry->second].rows.push_back(&row);
  }
  std::map<std::pair<double, double>, Spot*> masts;  // The first in each square of the reach.
  for (Spot& spot : spots) {
    const Point square{std::floor(spot.place.x / reach_m), std::floor(spot.place.y / reach_m)};
    Spot* mast = nullptr;
    for (int i = 0; i < 9 && mast == nullptr; ++i) {
      const auto [north, east] = std::div(i, 3);
      const auto near = masts.find({square.x + east - 1, square.y + north - 1});
      if (near == masts.end() || (near->second->place - spot.place).length() > reach_m) continue;
      const auto is_taken = [&](double deg) { return near->second->bearings_deg.contains(deg); };
      if (std::ranges::none_of(spot.bearings_deg, is_taken)) mast = near->second;
    }
    if (mast == nullptr) {
      masts.try_emplace({square.x, square.y}, &spot);
      continue;
    }
    mast->bearings_deg.merge(spot.bearings_deg);
    for (SiteRow* row : spot.rows) move_to(mast->place, *row, grouping);
  }
}

}  // namespace

Point middle_of(std::vector<Point> places) {
  const auto both = [](Point place) { return std::pair{place.x, place.y}; };
  std::ranges::sort(places, {}, both);
  places.erase(std::unique(places.begin(), places.end(), [&](Point a, Point b) { return both(a) == both(b); }),
               places.end());
  const auto middle = places.begin() + std::ssize(places) / 2;
  const double x = middle->x;
  std::ranges::nth_element(places, middle, {}, &Point::y);
  return {x, middle->y};
}

Grouping group_into_sites(std::vector<SiteRow>& rows, bool estimated) {
  Grouping grouping;
  group_by_name(rows, estimated ? HUGE_VAL : 1000, grouping);
  group_by_place(rows, grouping);
  return grouping;
}

std::vector<std::pair<int, int>> merge_repeats(const SiteSource& source, std::vector<SiteRow>& rows) {
  const auto radio = [](const CellSpec& c) {
    return std::tie(c.power_dbm, c.tilt_deg, c.mechanical_tilt_deg, c.ports, c.rx_antennas, c.small, c.pattern);
  };
  std::vector<std::pair<int, int>> merged;
  std::vector<SiteRow> kept;
  std::map<std::tuple<double, double, std::optional<double>, std::optional<double>>, std::size_t> seen;
  for (SiteRow& row : rows) {
    const CellSpec& cell = row.cell;
    const auto [entry, is_new] = seen.try_emplace({cell.x_m, cell.y_m, cell.height_m, bearing_deg(cell)}, kept.size());
    if (is_new) {
      kept.push_back(std::move(row));
      continue;
    }
    const SiteRow& earlier = kept[entry->second];
    if (radio(earlier.cell) != radio(cell)) {
      throw source.error(row.line,
                         fmt::format("the row has the place, height and azimuth of {}, but another power, tilt "
                                     "or antenna. Remove one, or keep one carrier with [layout.filter].",
                                     source.row(earlier.line)));
    }
    merged.emplace_back(row.line, earlier.line);
  }
  rows = std::move(kept);
  return merged;
}

}  // namespace ltemimo
