#include "network/route.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/errors.hpp>
#include <utility>

#include "scenario/fields.hpp"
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
  latest_ = from_ = to_ = {0, terminal.position.x, terminal.position.y};
  const bool listed = user < std::ssize(scenario.user);
  if (!listed_track().empty()) given_ms_ = listed_track().back().time_ms;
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
  const Point there = time_ms >= to_.time_ms
                          ? place_of(to_)
                          : place_of(from_) + (time_ms - from_.time_ms) / (to_.time_ms - from_.time_ms) *
                                                  (place_of(to_) - place_of(from_));
  latest_ = {time_ms, there.x, there.y};
  return there;
}

std::span<const Waypoint> Route::listed_track() const {
  if (user_ >= std::ssize(drop_->scenario.user)) return {};
  return std::span{drop_->scenario.user[user_].track}.subspan(next_listed_);
}

void Route::restart_at(Point place) {
  latest_ = from_ = to_ = {latest_.time_ms, place.x, place.y};
  next_listed_ += listed_track().size();
  added_.clear();
  given_ms_.reset();
}

/// The user takes as long as it did in the feed, and so follows it at its true speed. After a gap in the feed, or while
/// reports pile up, it hurries.
double Route::live_arrival_ms(const Waypoint& last, const Waypoint& report, double since_ms, Tti now) const {
  // A gap is a report that takes over a second, and over half as long again as the one before.
  const double longest_ms = std::clamp(1.5 * period_ms_, 1000.0, 10'000.0);
  constexpr double hurried = 0.8;
  double takes_ms = std::min(since_ms, longest_ms);
  if (last.time_ms - static_cast<double>(now) > takes_ms + drop_->scenario.mobility.update_ms) takes_ms *= hurried;
  const double least_ms = 3600 * (place_of(report) - place_of(last)).length() / rules::speed_kmh.high;
  return std::max(report.time_ms, last.time_ms + std::max(takes_ms, least_ms));
}

/// A driver sees a user that has left a wrapped grid at its image within. A place near that image is meant from there.
Point Route::as_seen_from(Point last, Point place) const {
  const Point beside = place + (last - drop_->deployment(primary_carrier).wrap(last));
  return (beside - last).squared_length() < (place - last).squared_length() ? beside : place;
}

Route::Added Route::add(Waypoint waypoint, Tti now) {
  if (given_ms_ && !(waypoint.time_ms > *given_ms_)) {
    throw InputError{fmt::format("User {} has a waypoint for {} ms, and this one is for {} ms. Give a later one.",
                                 int{user_}, *given_ms_, waypoint.time_ms)};
  }
  const auto now_ms = static_cast<double>(now);
  if (!given_ms_ && waypoint.time_ms <= now_ms) {
    restart_at(place_of(waypoint));
    movement_ = Movement::track;
    given_ms_ = waypoint.time_ms;
    return {.places = true};
  }
  const Waypoint last = movement_ != Movement::track ? latest_
                        : !added_.empty()            ? added_.back()
                        : !listed_track().empty()    ? listed_track().back()
                                                     : to_;
  const Point place = as_seen_from(place_of(last), place_of(waypoint));
  waypoint = {waypoint.time_ms, place.x, place.y};
  const bool live = waypoint.time_ms <= std::max(last.time_ms, now_ms + drop_->scenario.mobility.update_ms);
  const double since_ms = waypoint.time_ms - (live ? given_ms_.value_or(now_ms) : last.time_ms);
  if (const double kmh = 3600 * (place_of(waypoint) - place_of(last)).length() / since_ms;
      kmh > rules::speed_kmh.high) {
    throw InputError{fmt::format("User {} would need {:.1f} km/h for the waypoint, and {} is the most. Use place_user.",
                                 int{user_}, kmh, rules::speed_kmh.high)};
  }
  if (std::exchange(movement_, Movement::track) != Movement::track) from_ = to_ = latest_;
  added_.push_back(waypoint);
  if (live) added_.back().time_ms = live_arrival_ms(last, waypoint, since_ms, now);
  period_ms_ = since_ms;
  given_ms_ = waypoint.time_ms;
  return {.speed_kmh = speed_kmh_between(last, added_.back())};
}

void Route::transfer(Archive& archive) {
  archive(movement_, heading_, from_, to_, legs_, latest_, next_listed_, added_, given_ms_, period_ms_);
}

std::optional<Waypoint> Route::next() {
  if (movement_ == Movement::track) {
    if (const std::span<const Waypoint> listed = listed_track(); !listed.empty()) {
      ++next_listed_;
      return listed.front();
    }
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
