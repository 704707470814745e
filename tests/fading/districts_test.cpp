#include <random>

#include "propagation/radio_environment.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// Isotropic cells of unequal power, scattered over a square in free space, each with one user beside it.
Scenario scattered_cells(int count) {
  Scenario scenario = flat_link();
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.channel.explicit_links = 1;
  scenario.channel.near_cells = 18;
  scenario.cell.clear();
  scenario.user.clear();
  std::mt19937 random{3};
  std::uniform_real_distribution<double> share{0, 1};
  const int side = static_cast<int>(std::ceil(std::sqrt(count)));
  for (int i = 0; i < count; ++i) {
    const auto [row, column] = std::div(i, side);
    const double x_m = 100 * (column + share(random) / 2);
    const double y_m = 100 * (row + share(random) / 2);
    scenario.cell.push_back({.x_m = x_m, .y_m = y_m, .height_m = 20, .power_dbm = 24 + 6 * share(random)});
    scenario.user.push_back({.x_m = x_m + 12, .y_m = y_m, .height_m = 12});
  }
  return scenario;
}

/// UMa's line of sight at 2 GHz, which starts at 10 m. At these heights its breakpoint is 5.6 km away.
double free_space_gain(const UserSpec& user, const CellSpec& cell) {
  const double distance_m = std::hypot(std::max(std::hypot(user.x_m - cell.x_m, user.y_m - cell.y_m), 10.0), 8.0);
  return std::pow(10, -(28 + 22 * std::log10(distance_m) + 20 * std::log10(2)) / 10);
}

double thermal_prb_mw(double noise_figure_db) { return 180e3 * std::pow(10, (noise_figure_db - 174) / 10); }

/// What user `own` hears of all other cells at their full power.
double others_mw(const Scenario& scenario, int own) {
  double mw = 0;
  for (int cell = 0; cell < std::ssize(scenario.cell); ++cell) {
    const CellSpec& other = scenario.cell[cell];
    if (cell != own) mw += std::pow(10, other.power_dbm.value() / 10) * free_space_gain(scenario.user[own], other);
  }
  return mw;
}

DirectionRequest grants_for_all(int users, PrbSet prbs, std::optional<double> power_dbm) {
  DirectionRequest request;
  for (int user = 0; user < users; ++user) {
    request.grants.push_back({.user = user, .prbs = prbs, .power_dbm = power_dbm});
    request.capture.push_back(user);
  }
  return request;
}

double over_noise(const Capture& capture, int prb) { return capture.prbs[prb].covariance[0].real() - 1; }

TEST_P(EachBackend, DistrictsGiveTheWholeInterferenceAtFullLoad) {
  constexpr int cells = 61;
  const Scenario scenario = scattered_cells(cells);
  Phy phy{scenario, {.engine = engine(), .max_captures = cells}};
  const PhyResult result = exchange(phy, {0, grants_for_all(cells, PrbSet::run(0, 6), {})});
  for (int user = 0; user < cells; ++user) {
    const double expected = others_mw(scenario, user) / 6 / thermal_prb_mw(scenario.users.noise_figure_db);
    EXPECT_NEAR(over_noise(result.downlink.captures[user], 5) / expected, 1, 1e-4);
  }
}

TEST_P(EachBackend, DistrictsKeepAUsersInterferenceOnItsPrbsAndItsSum) {
  constexpr int cells = 61;
  const Scenario scenario = scattered_cells(cells);
  Phy phy{scenario, {.engine = engine(), .max_captures = cells}};
  for (const int loud : {0, 27, 60}) {
    // The others whisper, so that their cells capture.
    PhyRequest request{.tti = loud, .uplink = grants_for_all(cells, PrbSet::run(0, 2), -50)};
    request.uplink.grants[loud] = {.user = loud, .prbs = PrbSet::run(1, 1), .power_dbm = 20};
    const PhyResult result = exchange(phy, request);
    double heard = 0;
    double expected = 0;
    for (int cell = 0; cell < cells; ++cell) {
      if (cell == loud) continue;
      const Capture& capture = result.uplink.captures[cell];
      const double exact = 100 * free_space_gain(scenario.user[loud], scenario.cell[cell]) /
                           thermal_prb_mw(scenario.cells.noise_figure_db);
      EXPECT_LT(over_noise(capture, 0), 1e-3 * exact);
      EXPECT_NEAR(over_noise(capture, 1) / exact, 1, std::abs(cell - loud) == 1 ? 1e-3 : 1) << loud << " at " << cell;
      heard += over_noise(capture, 1);
      expected += exact;
    }
    EXPECT_NEAR(heard / expected, 1, 1e-3);
  }
}

TEST(Districts, InterferenceOverThermalSumsToWhatAllOtherUsersCause) {
  constexpr int cells = 61;
  Scenario scenario = scattered_cells(cells);
  scenario.run.duration_ms = 20;
  // Without compensation, every user sends 1 mW on each PRB.
  scenario.uplink.p0_dbm = 0;
  scenario.uplink.alpha = 0;
  scenario.uplink.control_prbs = 0;
  const Results results = run(scenario, {.engine = {.backend = Backend::cpu}});
  double heard = 0;
  double expected = 0;
  for (int cell = 0; cell < cells; ++cell) {
    heard += std::pow(10, results.cells[cell].interference_over_thermal_db / 10) - 1;
    for (int user = 0; user < cells; ++user)
      if (user != cell) expected += free_space_gain(scenario.user[user], scenario.cell[cell]);
  }
  EXPECT_NEAR(heard * thermal_prb_mw(scenario.cells.noise_figure_db) / expected, 1, 1e-3);
}

TEST(Horizon, TheSampleBeyondItStandsForAllOtherSites) {
  // In free space, the 64 sites within it give only about three quarters of the interference.
  constexpr int cells = 400;
  Scenario scenario = scattered_cells(cells);
  scenario.run.duration_ms = 0;
  const Results results = run(scenario, {.engine = {.backend = Backend::cpu}});
  double mean_error_db = 0;
  for (int user = 0; user < cells; ++user) {
    const CellSpec& own = scenario.cell[user];
    const double exact_db =
        own.power_dbm.value() +
        10 * std::log10(free_space_gain(scenario.user[user], own) /
                        (others_mw(scenario, user) + 6 * thermal_prb_mw(scenario.users.noise_figure_db)));
    EXPECT_NEAR(results.users[user].geometry_db, exact_db, 0.3);
    mean_error_db += (results.users[user].geometry_db - exact_db) / cells;
  }
  EXPECT_NEAR(mean_error_db, 0, 0.02);
}

TEST(Horizon, AMeanPathIsTheMeanOfDrawnOnes) {
  Scenario scenario;
  scenario.cell = {{}};
  scenario.user = {{.x_m = 100}};
  scenario = resolve(scenario);
  ThreadPool threads{1};
  const RadioEnvironment environment{make_drop(scenario, 0), primary_carrier, threads};
  // Round a circle of 400 m the shadowing has some 60 independent values, and each drop has another field.
  constexpr int drops = 200;
  constexpr int places = 200;
  Terminal terminal = environment.users().terminal(UeId{0});
  double drawn = 0;
  for (int drop = 0; drop < drops; ++drop) {
    const LargeScale large_scale{scenario, environment.deployment(), {1, drop}, threads};
    for (int user = 0; user < places; ++user) {
      terminal.position = Point::polar(400, 360.0 * user / places);
      drawn += large_scale.path(SiteId{0}, terminal).gain.downlink / (drops * places);
    }
  }
  // One path in 20 is in sight, and carries most of the mean: its standard error is about 3.5%.
  const LargeScale& layer = environment.large_scale(SiteId{0});
  SitePath mean = layer.path(SiteId{0}, terminal);
  layer.stage().average(mean);
  EXPECT_NEAR(mean.gain.downlink / drawn, 1, 0.12);
}

/// A further user drives across `scattered_cells` at 100 m/s, far beyond its first horizon.
Scenario drive_across(int cells) {
  Scenario scenario = scattered_cells(cells);
  scenario.run = {.duration_ms = 10'000, .warmup_ms = 0};
  scenario.mobility.update_ms = 10;
  scenario.user.push_back({.height_m = 12, .track = {{0, 12, 70}, {9900, 804, 664}}});
  return scenario;
}

TEST_P(EachBackend, SlowAUserThatDrivesThroughDistrictsHearsEveryCellAndIsHandedOn) {
  constexpr int cells = 81;
  Scenario scenario = drive_across(cells);
  scenario.uplink.enabled = false;
  scenario.handover = {.enabled = true, .filter_coefficient = 0, .time_to_trigger_ms = 0};
  for (const double segment_m : {10, 300}) {
    scenario.mobility.segment_m = segment_m;
    const Trace run = trace(scenario, {.engine = engine()});
    std::vector<double> errors_db;
    for (int tti = 0; tti < 9900; ++tti) {
      for (const GrantOutcome& outcome : run.downlink[tti]) {
        if (outcome.grant.user != cells) continue;
        scenario.user[outcome.cell].x_m = 12 + 0.08 * tti;
        scenario.user[outcome.cell].y_m = 70 + 0.06 * tti;
        const CellSpec& own = scenario.cell[outcome.cell];
        const double sinr = std::pow(10, own.power_dbm.value() / 10) *
                            free_space_gain(scenario.user[outcome.cell], own) /
                            (others_mw(scenario, outcome.cell) + 6 * thermal_prb_mw(scenario.users.noise_figure_db));
        errors_db.push_back(std::abs(outcome.blocks[0].sinr_db - 10 * std::log10(sinr)));
      }
    }
    scenario.user = drive_across(cells).user;
    ASSERT_GT(errors_db.size(), 1000);
    std::ranges::sort(errors_db);
    // Links that are not explicit step with each metre.
    EXPECT_LT(errors_db[errors_db.size() / 2], 0.05) << segment_m;
    EXPECT_LT(errors_db[errors_db.size() * 99 / 100], 0.3) << segment_m;
    EXPECT_GT(run.results.users[cells].handovers, 7);
    EXPECT_GE(run.results.users[cells].cell, 5 * 9 + 6);
  }
}

TEST_P(EachBackend, DistrictsThatAreSwitchedOffSendNothing) {
  constexpr int cells = 64;
  Scenario scenario = scattered_cells(cells);
  scenario.uplink.enabled = false;
  scenario.handover.enabled = true;
  double sinr_db = 0;
  const auto note_last_user = [&](const TtiOutcome& outcome) {
    for (const GrantOutcome& sent : outcome.downlink) {
      if (sent.grant.user == cells - 1) sinr_db = sent.blocks[0].sinr_db;
    }
  };
  Simulation simulation{scenario, {.engine = engine(), .on_tti = note_last_user}};
  for (int cell = 0; cell < cells / 2; ++cell) {
    simulation.adjust_cell(cell, {.on = false});
    scenario.cell[cell].power_dbm = -300;
  }
  while (simulation.now() < 100) simulation.step();
  const CellSpec& own = scenario.cell.back();
  const double noise_mw = 6 * thermal_prb_mw(scenario.users.noise_figure_db);
  EXPECT_NEAR(sinr_db,
              own.power_dbm.value() + 10 * std::log10(free_space_gain(scenario.user.back(), own) /
                                                      (others_mw(scenario, cells - 1) + noise_mw)),
              0.01);
}

TEST(Districts, SlowAUserWithoutHandoverKeepsItsCellAndDisturbsTheOthersWhereItIs) {
  constexpr int cells = 81;
  Scenario scenario = drive_across(cells);
  scenario.handover.enabled = false;
  scenario.downlink.enabled = false;
  scenario.uplink.scheduler = SchedulerKind::round_robin;
  scenario.uplink.p0_dbm = 0;
  scenario.uplink.alpha = 0;
  scenario.uplink.control_prbs = 0;
  const Results results = run(scenario, {.engine = on_cpu});
  const int first_cell = results.users[cells].cell;
  ASSERT_LT(first_cell, 10);
  scenario.user[cells] = {.x_m = 804, .y_m = 664};
  EXPECT_NEAR(results.users[cells].coupling_loss_db,
              -10 * std::log10(free_space_gain(scenario.user[cells], scenario.cell[first_cell])), 0.01);
  // The two cells nearest to where it stops, and one that it passes half way. Each has the mean over the drive.
  for (const int cell : {6 * 9 + 8, 7 * 9 + 8, 4 * 9 + 4}) {
    double expected = 0;
    for (int user = 0; user < cells; ++user) {
      const double share = results.users[user].cell == first_cell ? 0.5 : 1;
      if (user != cell) expected += share * free_space_gain(scenario.user[user], scenario.cell[cell]);
    }
    for (int tti = 0; tti < 10'000; ++tti) {
      scenario.user[cells] = {.x_m = 12 + 0.08 * std::min(tti, 9900), .y_m = 70 + 0.06 * std::min(tti, 9900)};
      expected += 0.5 * free_space_gain(scenario.user[cells], scenario.cell[cell]) / 10'000;
    }
    EXPECT_NEAR(results.cells[cell].interference_over_thermal_db,
                10 * std::log10(1 + expected / thermal_prb_mw(scenario.cells.noise_figure_db)), 0.3);
  }
}

}  // namespace
}  // namespace ltemimo::testing
