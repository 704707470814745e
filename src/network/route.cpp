#include "network/route.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>
#include <utility>

#include "scenario/population.hpp"

namespace ltemimo {
namespace {

Point place_of(const Waypoint& waypoint) { return {waypoint.x_m, waypoint.y_m}; }

}  // namespace

Route::Route(const Drop& drop, UeId user) : drop_{&drop}, user_{user} {
  const Scenario& scenario = drop.scenario;
  const Terminal terminal = drop.users.terminal(user);
  movement_ = terminal.movement;
  speed_kmh_ = terminal.speed_kmh;
  heading_ = Point::polar(1, terminal.heading_deg);
  from_ = to_ = {0, terminal.position.x, terminal.position.y};
  const bool listed = user < std::ssize(scenario.user);
  if (listed) track_ = scenario.user[user].track;
  if (!scenario.layout.wrap_around.value() && !(listed && movement_ == Movement::line))
    bounds_m_ = drop.users.with_density(drop.users.area().bounds_m());
}

Point Route::at(double time_ms) {
  while (to_.time_ms < time_ms) {
    const std::optional<Waypoint> end = next();
    if (!end) {
      to_.time_ms = time_ms;
      break;
    }
    from_ = std::exchange(to_, *end);
    ++legs_;
  }
  if (time_ms >= to_.time_ms) return place_of(to_);
  return place_of(from_) +
         (time_ms - from_.time_ms) / (to_.time_ms - from_.time_ms) * (place_of(to_) - place_of(from_));
}

void Route::add(const Waypoint& waypoint) {
  if (movement_ != Movement::track)
    throw InputError{fmt::format(R"(User {} follows no track. Set its movement to "track".)", int{user_})};
  const Waypoint last = !added_.empty() ? added_.back() : !track_.empty() ? track_.back() : to_;
  if (!(waypoint.time_ms > last.time_ms)) {
    throw InputError{
        fmt::format("The way of user {} is fixed up to {} ms, and the waypoint is for {} ms. Give a later one.",
                    int{user_}, last.time_ms, waypoint.time_ms)};
  }
  if (const double kmh = speed_kmh_between(last, waypoint); !(kmh <= speed_kmh_ * (1 + 1e-9))) {
    throw InputError{fmt::format(
        "User {} would need {:.1f} km/h for the waypoint, and its fading is sampled for {}. Raise its speed_kmh.",
        int{user_}, kmh, speed_kmh_)};
  }
  added_.push_back(waypoint);
}

std::optional<Waypoint> Route::next() {
  if (movement_ == Movement::track) {
    if (!track_.empty()) return std::exchange(track_, track_.subspan(1)).front();
    if (added_.empty()) return std::nullopt;
    const Waypoint first = added_.front();
    added_.erase(added_.begin());
    return first;
  }
  if (movement_ == Movement::none || speed_kmh_ == 0) return std::nullopt;
  if (movement_ == Movement::line) return walk_to(to_boundary());
  if (movement_ == Movement::street_grid) return walk_to(to_crossing());
  if (legs_ % 2 == 1) return Waypoint{to_.time_ms + drop_->scenario.mobility.pause_ms, to_.x_m, to_.y_m};
  return walk_to(drop_->users.draw_position(user_, 1 + legs_));
}

Waypoint Route::walk_to(Point place) const {
  constexpr double least_ms = 1;  // So that time passes in any corner.
  return {to_.time_ms + std::max(3600 * (place - place_of(to_)).length() / speed_kmh_, least_ms), place.x, place.y};
}

/// It is mirrored there. A user that is outside heads back in.
Point Route::to_boundary() {
  const Point place = place_of(to_);
  double length_m = 1e6;
  if (bounds_m_) {
    const auto along = [&](double start, double& rate, double low, double high) {
      constexpr double touching_m = 1e-6;
      if (start < low + touching_m) rate = std::abs(rate);
      if (start > high - touching_m) rate = -std::abs(rate);
      if (rate != 0) length_m = std::min(length_m, ((rate > 0 ? high : low) - start) / rate);
    };
    along(place.x, heading_.x, (*bounds_m_)[0], (*bounds_m_)[2]);
    along(place.y, heading_.y, (*bounds_m_)[1], (*bounds_m_)[3]);
  }
  return place + length_m * heading_;
}

/// At a crossing half go straight on, and a quarter each way.
Point Route::to_crossing() {
  const double block_m = drop_->scenario.mobility.block_m;
  const Point place = place_of(to_);
  constexpr double rounding = 1e-6;
  if (legs_ == 0) {
    const bool north_south = std::abs(std::remainder(place.x, block_m)) < rounding;
    heading_ = north_south ? Point{0, std::copysign(1, heading_.y)} : Point{std::copysign(1, heading_.x), 0};
  } else if (const int choice =
                 RandomStream{drop_->seed.of(drop_->users.key(user_)).in_round(legs_), Purpose::route, 0}.below(4);
             choice < 2) {
    heading_ = (choice == 0 ? 1 : -1) * Point{-heading_.y, heading_.x};
  }
  const auto ahead = [&] {
    const auto along = [&](double start, double rate) {
      return rate == 0 ? start : rate * (std::floor(rate * start / block_m + rounding) + 1) * block_m;
    };
    return Point{along(place.x, heading_.x), along(place.y, heading_.y)};
  };
  if (bounds_m_) {
    const auto [west, south, east, north] = *bounds_m_;
    const Point end = ahead();
    if (heading_.x < 0 ? end.x < west : heading_.x > 0 ? end.x > east : heading_.y < 0 ? end.y < south : end.y > north)
      heading_ = -1 * heading_;
  }
  return ahead();
}

}  // namespace ltemimo
