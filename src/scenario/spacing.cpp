#include "scenario/spacing.hpp"

#include <algorithm>
#include <numeric>

namespace ltemimo {

std::vector<Point> distinct(std::vector<Point> places) {
  std::ranges::sort(places);
  places.erase(std::unique(places.begin(), places.end()), places.end());
  return places;
}

std::vector<double> spacings_m(std::span<const Point> places, int neighbours) {
  std::vector<double> spacings(places.size());
  const std::ptrdiff_t count = std::min<std::ptrdiff_t>(neighbours, std::ssize(places) - 1);
  std::vector<double> nearest_m;
  for (std::ptrdiff_t own = 0; own < std::ssize(places) && count > 0; ++own) {
    nearest_m.assign(count, HUGE_VAL);
    // The places run from west to east, so the search ends where that alone is too far.
    for (const int step : {-1, 1}) {
      for (std::ptrdiff_t other = own + step; other >= 0 && other < std::ssize(places); other += step) {
        const Point offset = places[other] - places[own];
        if (std::abs(offset.x) >= nearest_m.back()) break;
        if (std::abs(offset.y) >= nearest_m.back()) continue;
        nearest_m.insert(std::ranges::upper_bound(nearest_m, offset.length()), offset.length());
        nearest_m.pop_back();
      }
    }
    spacings[own] = std::reduce(nearest_m.begin(), nearest_m.end()) / static_cast<double>(count);
  }
  return spacings;
}

}  // namespace ltemimo
