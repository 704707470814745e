#include "fading/districts.hpp"

#include <algorithm>
#include <numeric>

namespace ltemimo {

Districts::Districts(const Dimensions& size, const RadioEnvironment& environment, std::span<const Point> users)
    : size_{size} {
  std::vector<Point> cell_points;
  for (const CellId id : environment.cells()) {
    const ActiveCell& cell = environment.cell(id);
    cell_points.push_back(environment.deployment().sites[cell.site].position);
    cell_mw_.push_back(cell.mw);
    noise_mw_.push_back(cell.noise_mw);
  }
  user_places_ = divide(users, size.districts);
  cell_places_ = divide(cell_points, size.districts);
  find_near(environment.deployment(), users, cell_points);
  for (const Direction d : directions) far_gains_[d].resize(UserBatches{size.users}.count() * cell_points.size());
}

/// Cuts across the longer side, again and again, at the point that gives each side its districts' share.
std::vector<Districts::Place> Districts::divide(std::span<const Point> points, int districts) {
  std::vector<int> order(points.size());
  std::iota(order.begin(), order.end(), 0);
  const auto start_of = [&](int district) { return order.begin() + district * std::ssize(order) / districts; };
  std::vector<Place> places(points.size());
  for (std::vector<std::pair<int, int>> uncut{{0, districts}}; !uncut.empty();) {
    const auto [first, end] = uncut.back();
    uncut.pop_back();
    const std::span members{start_of(first), start_of(end)};
    if (end - first == 1 || members.empty()) {
      for (int rank = 0; rank < std::ssize(members); ++rank) places[members[rank]] = {first, rank};
      continue;
    }
    const auto extent = [&](double Point::*axis) {
      const auto ends = std::ranges::minmax(members, {}, [&](int i) { return points[i].*axis; });
      return points[ends.max].*axis - points[ends.min].*axis;
    };
    const auto axis = extent(&Point::x) > extent(&Point::y) ? &Point::x : &Point::y;
    std::ranges::sort(members, {}, [&](int i) { return std::pair{points[i].*axis, i}; });
    const int middle = std::midpoint(first, end);
    uncut.insert(uncut.end(), {{first, middle}, {middle, end}});
  }
  return places;
}

void Districts::find_near(const Deployment& deployment, std::span<const Point> users, std::span<const Point> cells) {
  const int count = size_.districts;
  const auto centres = [&](std::span<const Point> points, const std::vector<Place>& places) {
    std::vector<Point> mean(count);
    std::vector<int> members(count);
    for (std::size_t i = 0; i < points.size(); ++i) {
      Point& so_far = mean[places[i].district];
      so_far = so_far + 1.0 / ++members[places[i].district] * (points[i] - so_far);
    }
    return mean;
  };
  const std::vector<Point> cell_centres = centres(cells, cell_places_);
  std::vector<std::pair<double, int>> by_distance(count);
  const auto sort_by_distance = [&](Point centre) {
    for (int other = 0; other < count; ++other)
      by_distance[other] = {deployment.offset(cell_centres[other], centre).squared_length(), other};
    std::ranges::partial_sort(by_distance, by_distance.begin() + near_districts);
  };
  for (const Point centre : centres(users, user_places_)) {
    sort_by_distance(centre);
    std::ranges::transform(std::span{by_distance}.first(near_districts), near_.emplace_back().begin(),
                           &std::pair<double, int>::second);
  }
  // Three districts by three reach sqrt(2) widths from their middle.
  std::vector<double> widths_m;
  for (const Point centre : cell_centres) {
    sort_by_distance(centre);
    widths_m.push_back(std::sqrt(by_distance[near_districts - 1].first / 2));
  }
  std::ranges::sort(widths_m);
  leeway_m_ = widths_m[widths_m.size() / 2] / 4;
}

PerDirection<std::size_t> Districts::index(Place user, int column) const {
  const std::size_t users = size_.district_users();
  const std::size_t columns = size_.distant_columns();
  return {(user.district * users + user.rank) * columns + column,
          (user.district * columns + column) * users + user.rank};
}

Districts::Entry Districts::entry(UeId user, CellId cell) const {
  const std::array<int, near_districts>& near = near_[user_places_[user].district];
  const Place place = cell_places_[cell];
  const auto nth = static_cast<int>(std::ranges::find(near, place.district) - near.begin());
  const bool far = nth == near_districts;
  Entry entry{index(user_places_[user], nth * size_.district_cells() + (far ? place.district : place.rank)), {}, far};
  for (const Direction d : directions) entry.factor[d] = (far ? weight(d, cell) : 1) / noise_mw_[cell][d];
  return entry;
}

void Districts::store(CarrierChannel& channel, UeId user, const LinkGains& heard,
                      const std::function<bool(CellId)>& left_out) const {
  const auto for_each_direction = [&](const auto& use) {
    for (const Direction d : directions) {
      if (size_.enabled[d]) use(d, channel.distant[d].gain);
    }
  };
  for (int column = 0; column < size_.distant_columns(); ++column)
    for_each_direction([&](Direction d, Buffer<float>& gain) { gain[index(user_places_[user], column)[d]] = 0; });
  for (const CellId cell : heard.environment().cells()) {
    const PerDirection<double> mean = heard.gains()[cell].mean;
    if (mean.downlink == 0 || left_out(cell)) continue;
    const Entry at = entry(user, cell);
    for_each_direction(
        [&](Direction d, Buffer<float>& gain) { gain[at.index[d]] += static_cast<float>(mean[d] * at.factor[d]); });
  }
}

void Districts::count_in_shares(UeId user, const UserRays& links) {
  const std::size_t first = std::size_t{1} * UserBatches{size_.users}.of(user) * size_.cells;
  for (const CellId cell : links.heard().environment().cells()) {
    const PerDirection<double> mean = links.heard().gains()[cell].mean;
    if (mean.downlink == 0 || !entry(user, cell).far || std::ranges::count(links.cells(), cell) > 0) continue;
    for (const Direction d : directions)
      far_gains_[d][first + cell] += static_cast<float>(mean[d] / noise_mw_[cell][d]);
  }
}

/// [cell]: its part in a far user's gain to its district, taken as that in all far users' together.
std::vector<float> Districts::shares(Direction direction) const {
  std::vector<float> share(cell_places_.size());
  for (std::size_t i = 0; i < far_gains_[direction].size(); ++i) share[i % share.size()] += far_gains_[direction][i];
  std::vector<double> total(size_.districts);
  for (int cell = 0; cell < std::ssize(share); ++cell)
    total[cell_places_[cell].district] += share[cell] * weight(direction, cell);
  for (int cell = 0; cell < std::ssize(share); ++cell) {
    const double of_district = total[cell_places_[cell].district];  // 0 if all its cells are off.
    share[cell] = of_district > 0 ? static_cast<float>(share[cell] / of_district) : 0;
  }
  return share;
}

void Districts::write_sums(CarrierChannel& channel) {
  for (const Direction direction : directions) {
    if (size_.enabled[direction]) write_sums(direction, channel.distant[direction]);
  }
  far_gains_ = {};
}

void Districts::write_sums(Direction direction, DistantLinks& links) const {
  const Dimensions& size = size_;
  const DistantRows rows{size, direction};
  const bool downlink = direction == Direction::downlink;
  // The uplink is the downlink's transpose: the same terms, each the other way.
  std::vector<std::pair<int, RowTerm>> terms;
  const auto connect = [&](int cells_side, int users_side, float weight) {
    terms.push_back({downlink ? users_side : cells_side, {downlink ? cells_side : users_side, weight}});
  };
  const int first_cell = downlink ? 0 : rows.received.first;
  const int first_user = downlink ? rows.received.first : 0;
  const int first_column = downlink ? rows.sources.first : rows.products.first;
  const int first_member = downlink ? rows.products.first : rows.sources.first;

  const std::vector<float> share = shares(direction);
  std::vector<std::vector<int>> cells_of(size.districts);
  for (int cell = 0; cell < size.cells; ++cell) {
    cells_of[cell_places_[cell].district].push_back(cell);
    connect(first_cell + cell, rows.districts.first + cell_places_[cell].district, share[cell]);
  }
  for (int district = 0; district < size.districts; ++district) {
    int column = first_column + district * size.distant_columns();
    for (const int near : near_[district]) {
      for (const int cell : cells_of[near]) connect(first_cell + cell, column + cell_places_[cell].rank, 1);
      column += size.district_cells();
    }
    for (int other = 0; other < size.districts; ++other) connect(rows.districts.first + other, column + other, 1);
  }
  for (int user = 0; user < size.users; ++user) {
    const Place place = user_places_[user];
    connect(first_member + place.district * size.district_users() + place.rank, first_user + user, 1);
  }

  links.first_term.assign(rows.received.end() + 1, 0);
  for (const auto& term : terms) ++links.first_term[term.first + 1];
  std::partial_sum(links.first_term.begin(), links.first_term.end(), links.first_term.begin());
  // Any other division fits the same array, which a back end may hold a copy of.
  links.terms.resize(size.cells + std::size_t{1} * size.districts * size.distant_columns() + size.users);
  std::vector<int> next = links.first_term;
  for (const auto& term : terms) links.terms[next[term.first]++] = term.second;
}

}  // namespace ltemimo
