#include <algorithm>
#include <cmath>
#include <ltemimo/coverage.hpp>
#include "fading/coupling.hpp"
#include "propagation/radio_environment.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(OnePlace, UsersThereAgreeInEveryModel) {
  for (int model = 0; model <= static_cast<int>(ChannelModel::cost231_metropolitan); ++model) {
    Scenario scenario{.channel = {.model = static_cast<ChannelModel>(model)}};
    const bool has_walls = walls_of(scenario.channel.model) != Walls::none;
    for (int place = 0; place < 30; ++place) {
      const UserSpec user{.x_m = 11.0 * place,
                          .y_m = 40,
                          .height_m = 1.5 + place % 8 * 3,
                          .indoor = has_walls && place % 3 == 0,
                          .in_car = place % 3 == 1};
      scenario.user.insert(scenario.user.end(), 2, user);
    }
    const std::vector<UserResult> users = attach(scenario).users;
    for (std::size_t i = 0; i < users.size(); i += 2) {
      EXPECT_EQ(std::tie(users[i].cell, users[i].line_of_sight, users[i].coupling_loss_db, users[i].geometry_db),
                std::tie(users[i + 1].cell, users[i + 1].line_of_sight, users[i + 1].coupling_loss_db,
                         users[i + 1].geometry_db))
          << model;
    }
  }
}

TEST(OnePlace, TheLossHasNoStepWhereTheLineOfSightEnds) {
  Scenario scenario{.cell = {{}}};
  for (int step = 0; step < 6000; ++step) scenario.user.push_back({.x_m = 60 + 0.05 * step});
  const std::vector<UserResult> users = attach(scenario).users;
  int changes = 0;
  double largest_db = 0;
  for (std::size_t i = 1; i < users.size(); ++i) {
    changes += users[i].line_of_sight != users[i - 1].line_of_sight ? 1 : 0;
    largest_db = std::max(largest_db, std::abs(users[i].coupling_loss_db - users[i - 1].coupling_loss_db));
  }
  EXPECT_GT(changes, 0);
  EXPECT_LT(largest_db, 3);  // The two states' path losses are 17 to 29 dB apart on this way.
}

/// A sample of 4,000 sites has a standard error of 0.008 at most.
TEST(OnePlace, LineOfSightHasTheStandardsChanceAndLastsItsCorrelationDistance) {
  Scenario scenario;
  for (int site = 0; site < 4000; ++site) scenario.cell.push_back({.x_m = 0.02 * site});
  scenario = resolve(scenario);
  ThreadPool threads{2};
  const RadioEnvironment environment{make_drop(scenario, 0), primary_carrier, threads};
  const auto in_sight = [&](int site, Point offset) {
    return environment.large_scale(SiteId{site})
        .path(SiteId{site}, {.position = {}, .height_m = 1.5}, offset)
        .outdoor_los();
  };
  const auto share = [&](const auto& holds) {
    int count = 0;
    for (int site = 0; site < 4000; ++site) count += holds(site) ? 1 : 0;
    return count / 4000.0;
  };
  for (const double m : {30.0, 71.0, 300.0})
    EXPECT_NEAR(share([&](int site) {
                  return in_sight(site, {m, 0});
                }),
                18 / m + std::exp(-m / 63) * (1 - 18 / m), 0.032);
  // At 71 m the chance is a half, so two normal numbers of correlation r differ in sign with probability acos(r) / pi.
  for (const double apart_m : {5.0, 50.0}) {
    const Point other = Point::polar(71, to_deg(2 * std::asin(apart_m / 142)));
    EXPECT_NEAR(share([&](int site) {
                  return in_sight(site, {71, 0}) != in_sight(site, other);
                }),
                std::acos(std::exp(-std::pow(apart_m / 50, 2))) / std::numbers::pi, 0.032);
  }
}

/// The rays' own sum is TR 36.873 §8.1's. The place's gain stands for it with two points a cluster.
TEST(OnePlace, ItsMeanGainIsThatOfItsRays) {
  for (const double tilt_deg : {4.0, 12.0}) {
    const Scenario scenario =
        resolve({.layout = {.sites = 1}, .cells = {.tilt_deg = tilt_deg}, .users = {.count = 1500}});
    ThreadPool threads{1};
    const RadioEnvironment environment{make_drop(scenario, 0), primary_carrier, threads};
    const auto rays = std::make_unique<Multipath>();
    const auto link = std::make_unique<LinkRays>();
    double sum_db = 0;
    double squares = 0;
    for (int user = 0; user < 1500; ++user) {
      const LargeScale& layer = environment.large_scale(SiteId{0});
      SitePath path = layer.path(SiteId{0}, environment.users().terminal(UeId{user}));
      path.los_share = path.outdoor_los() ? 1 : 0;  // The rays are one state's.
      draw_multipath(layer, path, {2, 2}, {{1, 0}, Purpose::clusters, user}, *rays);
      const SectorAntenna& antenna = environment.cell(CellId{0}).antenna;
      const double db = to_db(AntennaGains<float>{layer.stage(), path, -1}.of(antenna, antenna, {}).measured /
                              couple_at_cell(*rays, antenna, *link).vertical);
      sum_db += db;
      squares += db * db;
    }
    EXPECT_NEAR(sum_db / 1500, 0, 0.15);
    EXPECT_LT(std::sqrt(squares / 1500), 0.6);
  }
}

TEST_P(EachBackend, AUserThatMovesMeetsTheChannelOfOneThatStandsThere) {
  Scenario scenario = listed_town();
  scenario.cell.resize(12);
  scenario.run = {.duration_ms = 1000, .warmup_ms = 0};
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.uplink.enabled = false;
  scenario.user = {{.track = {{0, -700, -500}, {700, -640, -450}}}, {.x_m = -640, .y_m = -450}};
  scenario.handover = {.filter_coefficient = 0, .offset_db = 0, .hysteresis_db = 0, .time_to_trigger_ms = 0};
  const Results results = run(scenario, {.engine = engine()});
  EXPECT_EQ(results.users[0].cell, results.users[1].cell);
  EXPECT_NEAR(results.users[0].geometry_db, results.users[1].geometry_db, 0.01);
  EXPECT_NEAR(results.users[0].coupling_loss_db, results.users[1].coupling_loss_db, 0.01);
}

std::vector<double> deciles(std::vector<double> values) {
  std::ranges::sort(values);
  std::vector<double> found;
  for (std::size_t tenth = 1; tenth < 10; ++tenth) found.push_back(values[tenth * values.size() / 10]);
  return found;
}

TEST_P(EachBackend, AMapHasARunsDistributionsInEveryModelAndAtAnyTilt) {
  for (int model = 0; model <= static_cast<int>(ChannelModel::cost231_metropolitan); ++model) {
    for (const double tilt_deg : {0.0, 12.0, 25.0}) {
      Scenario scenario =
          resolve({.cells = {.tilt_deg = tilt_deg}, .channel = {.model = static_cast<ChannelModel>(model)}});
      const double half_m = scenario.layout.isd_m.value();
      const Coverage map =
          map_coverage(scenario, {.engine = engine(), .area_m = {{-half_m, -half_m, half_m, half_m}}, .pixels = 24});
      scenario.users.per_cell = 0;
      for (int pixel = 0; pixel < 24 * 24; ++pixel) {
        const auto [row, column] = std::div(pixel, 24);
        scenario.user.push_back({.x_m = map.west_m + (column + 0.5) * map.resolution_m,
                                 .y_m = map.north_m - (row + 0.5) * map.resolution_m,
                                 .height_m = scenario.users.height_m.value(),
                                 .in_car = scenario.users.car_fraction == 1});
      }
      std::vector<double> rsrp_dbm;
      std::vector<double> sinr_db;
      for (const UserResult& user : attach(scenario).users) {
        rsrp_dbm.push_back(user.rsrp_dbm);
        sinr_db.push_back(user.geometry_db);
      }
      const auto near = ::testing::DoubleNear(0.3);
      EXPECT_THAT(deciles({map.rsrp_dbm.begin(), map.rsrp_dbm.end()}), ::testing::Pointwise(near, deciles(rsrp_dbm)))
          << model << " " << tilt_deg;
      EXPECT_THAT(deciles({map.sinr_db.begin(), map.sinr_db.end()}), ::testing::Pointwise(near, deciles(sinr_db)))
          << model << " " << tilt_deg;
    }
  }
}

}  // namespace
}  // namespace ltemimo::testing
