#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// [TTI]: user 0's received power on one PRB, over the noise.
std::vector<double> received(Scenario scenario, const EngineOptions& engine,
                             Direction direction = Direction::downlink) {
  scenario.run.warmup_ms = 0;
  scenario.carrier.bandwidth_mhz = 1.4;
  const SchedulerFactory scheduler = fixed_grant(PrbSet::run(2, 1), 0);
  const Trace kept =
      trace(scenario, {.engine = engine, .downlink_scheduler = scheduler, .uplink_scheduler = scheduler});
  std::vector<double> snr;
  for (const auto& grants : direction == Direction::downlink ? kept.downlink : kept.uplink)
    snr.push_back(grants.empty() ? NAN : std::pow(10, grants[0].blocks[0].sinr_db / 10));
  return snr;
}

/// [update][user]
std::vector<std::vector<User>> positions(const Scenario& scenario, int updates) {
  Simulation simulation{scenario, {.engine = {.backend = Backend::cpu, .threads = 1}}};
  std::vector<std::vector<User>> seen;
  while (std::ssize(seen) < updates) {
    simulation.step();
    if (simulation.now() % scenario.mobility.update_ms == 1) seen.push_back(simulation.network().users);
  }
  return seen;
}

/// Users at 1 m for each update.
Scenario walkers(Movement movement) {
  Scenario scenario = flat_link();
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.user.clear();
  scenario.users.count = 6;
  scenario.users.indoor_fraction = 0;
  scenario.users.area_m = {{50, 0, 110, 80}};
  scenario.users.movement = movement;
  scenario.users.speed_kmh = 360;
  scenario.mobility = {.update_ms = 10, .block_m = 20};
  scenario.uplink.enabled = false;
  return scenario;
}

TEST(Movement, UsersKeepTheirSpeedTheirAreaAndTheirStreets) {
  for (const Movement movement : {Movement::line, Movement::random_waypoint, Movement::street_grid}) {
    const auto seen = positions(walkers(movement), 300);
    int turns = 0;
    for (std::size_t update = 1; update < seen.size(); ++update) {
      for (int user = 0; user < 6; ++user) {
        const User& now = seen[update][user];
        const double step_m = std::hypot(now.x_m - seen[update - 1][user].x_m, now.y_m - seen[update - 1][user].y_m);
        ASSERT_LT(step_m, 1 + 1e-9);
        turns += step_m < 1 - 1e-9 ? 1 : 0;
        const bool on_streets = movement == Movement::street_grid;
        const double margin_m = on_streets ? 10 : 1e-6;  // To the nearest street.
        ASSERT_LE(std::max(std::abs(now.x_m - 80) - 30, std::abs(now.y_m - 40) - 40), margin_m);
        const double off_m = std::min(std::abs(std::remainder(now.x_m, 20)), std::abs(std::remainder(now.y_m, 20)));
        ASSERT_TRUE(!on_streets || off_m < 1e-6);
      }
    }
    EXPECT_GT(turns, 12);
    EXPECT_LT(turns, 90);  // The crossings that they pass.
  }
}

TEST(Movement, AUserThatLeavesAWrappedGridComesBackWithNoJumpInItsGeometry) {
  Scenario scenario = walkers(Movement::line);
  scenario.cell.clear();
  scenario.layout = {.sites = 7, .sectors = 1, .isd_m = 100};
  scenario.users.area_m.reset();
  scenario.users.min_distance_m = 0;
  scenario.handover = {.enabled = false};
  const auto seen = positions(scenario, 400);
  int wraps = 0;
  for (std::size_t update = 1; update < seen.size(); ++update) {
    for (int user = 0; user < 6; ++user) {
      const User& now = seen[update][user];
      const User& before = seen[update - 1][user];
      ASSERT_LT(std::hypot(now.x_m, now.y_m), 160);
      wraps += std::hypot(now.x_m - before.x_m, now.y_m - before.y_m) > 100 ? 1 : 0;
      ASSERT_NEAR(now.geometry_db, before.geometry_db, 1);
    }
  }
  EXPECT_GE(wraps, 6);
}

TEST_P(EachBackend, PathLossFollowsATrackThatADriverExtends) {
  Scenario scenario = flat_link_at(30);
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.cells.power_dbm = *scenario.cells.power_dbm + 10 * std::log10(6.0 / 50);
  scenario.user = {{.track = {{0, 300, 0}, {1000, 200, 0}}}};
  const auto check = [&](const TtiOutcome& outcome) {
    const auto ms = static_cast<double>(outcome.tti);
    const double distance_m = std::hypot(300 - std::min(ms, 1000.0) / 10, std::clamp(ms - 1000, 0.0, 600.0) / 12, 23.5);
    ASSERT_NEAR(outcome.downlink[0].blocks[0].sinr_db, 30 - 22 * std::log10(distance_m / std::hypot(300, 23.5)), 0.01);
  };
  Simulation simulation{scenario, {.engine = engine(), .on_tti = check}};
  EXPECT_THAT([&] { simulation.add_waypoint(0, {900, 200, 0}); }, throws_saying<InputError>("Give a later one"));
  EXPECT_THAT([&] { simulation.add_waypoint(0, {1100, 200, 50}); }, throws_saying<InputError>("1800.0 km/h"));
  while (simulation.now() < 2000) {
    if (simulation.now() == 500) simulation.add_waypoint(0, {1600, 200, 50});
    simulation.step();
  }
  EXPECT_EQ(std::pair(simulation.network().users[0].x_m, simulation.network().users[0].y_m), std::pair(200.0, 50.0));
}

TEST_P(EachBackend, AMovingUsersFadingStartsAsThatOfOneWhoStandsForIt) {
  // The other's is checked against the exact ray sum. In 100 ms this one goes 3 m across its path from the cell.
  for (const Direction direction : {Direction::downlink, Direction::uplink}) {
    Scenario scenario = flat_link(2000);
    scenario.run.duration_ms = 100;
    scenario.channel = {.line_of_sight = LineOfSight::never, .shadowing = false};
    scenario.mobility.segment_m = 1000;
    scenario.user[0].speed_kmh = 108;
    scenario.user[0].movement = Movement::line;
    scenario.user[0].heading_deg = 0;
    const std::vector<double> moving = received(scenario, engine(), direction);
    scenario.user[0].movement = Movement::none;
    const std::vector<double> standing = received(scenario, engine(), direction);
    const auto [least, most] = std::ranges::minmax(std::span{standing}.subspan(4));
    ASSERT_GT(most / least, 30);
    for (int tti = 4; tti < 100; ++tti) ASSERT_NEAR(moving[tti], standing[tti], 2e-3 * most) << tti;
  }
}

TEST_P(EachBackend, FadingOnAWindingTrackHasTheCorrelationOfItsSpeed) {
  // In Rayleigh fading, the powers at two places d apart correlate as J0(2 pi d / wavelength)^2.
  Scenario scenario = flat_link(3000);
  scenario.run.duration_ms = 20'000;
  scenario.channel.fading = Fading::epa;
  scenario.uplink.enabled = false;
  for (int leg = 0; leg <= 50; ++leg)
    scenario.user[0].track.push_back(
        {400.0 * leg, 3000 + 4 * std::cos(leg * std::numbers::pi / 3), 4 * std::sin(leg * std::numbers::pi / 3)});
  std::vector<double> power = received(scenario, engine());
  const double mean = std::reduce(power.begin(), power.end()) / 20'000;
  for (double& value : power) value = value / mean - 1;
  for (const int lag_ms : {0, 2, 4, 6, 9}) {
    const double covariance = std::inner_product(power.begin() + lag_ms, power.end(), power.begin(), 0.0) / 20'000;
    EXPECT_NEAR(covariance, std::pow(std::cyl_bessel_j(0, 2 * std::numbers::pi * 0.01 * lag_ms / 0.1499), 2), 0.12)
        << lag_ms;
  }
}

TEST_P(EachBackend, NothingJumpsAtAnUpdateOrWhenClustersAndLineOfSightChange) {
  // A ray turns by 0.04 rad in a ms at 400 MHz and 18 km/h, so a sum of them moves by a few percent of its size.
  Scenario scenario = flat_link();
  scenario.run.duration_ms = 30'000;
  scenario.carrier.frequency_ghz = 0.4;
  scenario.channel = {};
  scenario.uplink.enabled = false;
  scenario.mobility.segment_m = 5;
  scenario.mobility.cross_fade_m = 2;
  scenario.user = {{.x_m = 70, .y_m = -75, .speed_kmh = 18, .movement = Movement::line, .heading_deg = 0}};
  for (const int seed : {1, 2}) {
    scenario.run.seed = seed;
    const std::vector<double> power = received(scenario, engine());
    std::vector<double> levels_db;
    double worst = 0;
    for (int first = 0; first + 200 < std::ssize(power); first += 200) {
      const double mean = std::reduce(&power[first], &power[first + 200]) / 200;
      levels_db.push_back(10 * std::log10(mean));
      for (int tti = first; tti < first + 200; ++tti)
        worst = std::max(worst, std::abs(std::sqrt(power[tti + 1] / mean) - std::sqrt(power[tti] / mean)));
    }
    EXPECT_LT(worst, 0.15);
    EXPECT_GT(std::ranges::max(levels_db) - std::ranges::min(levels_db), 15);
  }
}

TEST(Movement, TheLossLiesBetweenThoseOfTheTwoStatesAndRepeatsOnEachLap) {
  Scenario scenario = walkers(Movement::none);
  scenario.channel.line_of_sight = LineOfSight::random;
  scenario.users.count = 1;
  scenario.user.resize(1);
  constexpr int lap = 700;
  for (int step = 0; step <= 2 * lap; ++step) {
    const double rad = 2 * std::numbers::pi * step / lap;
    scenario.user[0].track.push_back({10.0 * step, 100 * std::cos(rad), 100 * std::sin(rad)});
  }
  const double log_m = std::log10(std::hypot(100, 23.5));
  const auto seen = positions(scenario, 2 * lap);
  std::vector<double> losses_db;
  for (int update = 0; update < lap; ++update) {
    losses_db.push_back(seen[update][0].coupling_loss_db);
    ASSERT_NEAR(seen[update + lap][0].coupling_loss_db, losses_db.back(), 0.001);
  }
  EXPECT_NEAR(std::ranges::min(losses_db), 28 + 22 * log_m + 20 * std::log10(2) + 0.5, 0.5);
  EXPECT_NEAR(std::ranges::max(losses_db), 13.54 + 39.08 * log_m + 20 * std::log10(2) - 0.5, 0.5);
}

TEST_P(EachBackend, ACrossFadeKeepsThePowerOfALineOfSight) {
  // Two direct rays at random phases would dip or swell in every cross-fade. The Ricean factor here is 9 dB.
  Scenario scenario = flat_link(300);
  scenario.run.duration_ms = 6000;
  scenario.channel.fading = Fading::clusters;
  scenario.uplink.enabled = false;
  scenario.mobility.segment_m = scenario.mobility.cross_fade_m = 4;
  scenario.user = {{.x_m = 300, .y_m = -60, .speed_kmh = 72, .movement = Movement::line, .heading_deg = 0}};
  const std::vector<double> faded = received(scenario, engine());
  scenario.channel.fading = Fading::identity;
  const std::vector<double> mean = received(scenario, engine());
  for (int first = 0; first < 6000; first += 50) {
    EXPECT_NEAR(10 * std::log10(std::reduce(&faded[first], &faded[first + 49]) / 49 / mean[first]), 0, 3) << first;
  }
}

TEST(Movement, ShadowingAlongARoadHasItsDeviationAndCorrelationDistance) {
  // UMa without a line of sight: 6 dB, and 50 m. The users go 10 m for each update, too far out for the loss to change.
  Scenario scenario = walkers(Movement::line);
  scenario.users.count = 30;
  scenario.users.area_m = {{5e4, -5e3, 6e4, 5e3}};
  scenario.mobility = {.update_ms = 100, .segment_m = 10, .cross_fade_m = 1};
  scenario.downlink.csi_period_ms = 1000;
  scenario.downlink.traffic.model = TrafficModel::none;
  scenario.channel.line_of_sight = LineOfSight::never;
  const auto plain = positions(scenario, 100);
  scenario.channel.shadowing = true;
  const auto shadowed = positions(scenario, 100);
  for (const int lag : {0, 2, 5, 15}) {
    double sum = 0;
    for (int update = lag; update < 100; ++update) {
      for (int user = 0; user < 30; ++user) {
        const auto db = [&](int at) { return shadowed[at][user].coupling_loss_db - plain[at][user].coupling_loss_db; };
        sum += db(update) * db(update - lag);
      }
    }
    EXPECT_NEAR(sum / 30 / (100 - lag) / 36, std::exp(-lag / 5.0), 0.17) << lag;  // Three standard errors.
  }
}

TEST_P(EachBackend, ATddChannelIsReciprocalAndAnFddOneIsNot) {
  Scenario scenario = flat_link(300);
  scenario.run.duration_ms = 20;
  scenario.channel = {.line_of_sight = LineOfSight::never};
  scenario.users.speed_kmh = 0;
  const auto spread_db = [&] {
    std::vector<double> ratios_db;
    for (scenario.run.seed = 0; scenario.run.seed < 8; ++scenario.run.seed) {
      scenario.uplink.alpha = 0;
      scenario.uplink.p0_dbm = 0;
      const double uplink = received(scenario, engine(), Direction::uplink)[12];
      ratios_db.push_back(10 * std::log10(received(scenario, engine())[10] / uplink));
    }
    return std::ranges::max(ratios_db) - std::ranges::min(ratios_db);
  };
  EXPECT_GT(spread_db(), 5);
  scenario.carrier.tdd_config = 1;
  EXPECT_LT(spread_db(), 0.01);
}

}  // namespace
}  // namespace ltemimo::testing
