#include <algorithm>
#include <cmath>
#include <ltemimo/coding.hpp>
#include <set>

#include "support/fixtures.hpp"
#include "support/outcome_log.hpp"

namespace ltemimo::testing {
namespace {

/// Two cells 360 m apart, a user 100 m from the first, and nothing that moves or hands over.
Scenario two_still_cells() {
  Scenario scenario = flat_link(100);
  scenario.run.warmup_ms = 0;
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.cells.power_dbm = 20;
  scenario.cell.push_back({.x_m = 360});
  return scenario;
}

/// There, on one of 72 subcarriers: UMa in line of sight, before its breakpoint.
double rsrp_dbm_at(double distance_m) {
  return 20 - 10 * std::log10(72) - 28 - 22 * std::log10(std::hypot(distance_m, 23.5)) - 20 * std::log10(2);
}

TEST_P(EachBackend, AnObservationHasTheNetworksClosedForms) {
  Scenario scenario = two_still_cells();
  scenario.cell.push_back({.x_m = -50, .power_dbm = -10});
  scenario.uplink.traffic.model = TrafficModel::none;
  Simulation simulation{scenario, {.engine = engine()}};
  simulation.step(1004);
  simulation.push_packet(Direction::uplink, 0, 700);
  const Observation seen = simulation.observe();
  EXPECT_EQ(std::tuple(seen.tti, seen.measured_ttis, seen.entries), std::tuple(1004, 1000, 1));
  EXPECT_NEAR(seen.users.rsrp_dbm[0], rsrp_dbm_at(100), 0.01);
  EXPECT_THAT(seen.users.neighbour_cell, ::testing::ElementsAre(1, 2, -1, -1, -1, -1, -1, -1));
  EXPECT_NEAR(seen.users.neighbour_rsrp_dbm[0], rsrp_dbm_at(260), 0.01);
  EXPECT_NEAR(seen.users.neighbour_rsrp_dbm[1], rsrp_dbm_at(150) - 30, 0.01);
  EXPECT_TRUE(std::isnan(seen.users.neighbour_rsrp_dbm[2]));
  EXPECT_EQ(seen.users.downlink.queued_bits[0], endless_bits);
  EXPECT_EQ(seen.users.uplink.queued_bits[0], 5600);
  EXPECT_THAT(seen.cells.users, ::testing::ElementsAre(1, 0, 0));
  EXPECT_NEAR(seen.cells.downlink.load[0], 1, 1e-3);
  EXPECT_NEAR(seen.cells.downlink.load[1], std::exp(-5), 1e-3);
  const double mbps = simulation.results().users[0].dl_mbps;
  EXPECT_DOUBLE_EQ(static_cast<double>(seen.users.downlink.delivered_bits[0]) / 1e6, mbps);
  EXPECT_EQ(seen.cells.downlink.delivered_bits[0], seen.users.downlink.delivered_bits[0]);
  EXPECT_NEAR(seen.users.downlink.rate_mbps[0], mbps, 0.1 * mbps);
  EXPECT_GT(seen.users.cqi[0], 9);
}

TEST_P(EachBackend, ObservingChangesNothingAndSeesTheSameWhereverTheMacRuns) {
  const auto play = [&](bool on_host, bool observes) {
    Simulation simulation{banded_network(), {.engine = {.backend = GetParam(), .mac_on_host = on_host}}};
    while (simulation.now() < 70) {
      act_in_every_way(simulation);
      simulation.step();
      if (observes) std::ignore = simulation.observe();
    }
    std::string all;
    const Observation seen = simulation.observe();
    for_each_column(seen, [&](const char* name, const auto& column, int /*width*/) {
      all += name;
      for (const auto value : column) all += fmt::format(" {}", value);
    });
    return all;
  };
  const std::string plain = play(false, false);
  EXPECT_EQ(play(false, true), plain);
  EXPECT_EQ(play(true, true), plain);
}

TEST_P(EachBackend, AResetCountsAsALongerWarmUp) {
  Scenario scenario = moving_traffic();
  Simulation reset{scenario, {.engine = engine()}};
  reset.step(64);
  reset.reset_statistics();
  reset.step(86);
  reset.finish();
  scenario.run.warmup_ms = 60;
  scenario.run.duration_ms = 90;
  const Results expected = run(scenario, {.engine = engine()});
  const Results results = reset.results();
  EXPECT_EQ(results.ttis, 90);
  EXPECT_EQ(results.handover.handovers, expected.handover.handovers);
  for (std::size_t user = 0; user < expected.users.size(); ++user) {
    EXPECT_EQ(results.users[user].dl_mbps, expected.users[user].dl_mbps);
    EXPECT_EQ(results.users[user].ul_traffic.perceived_mbps, expected.users[user].ul_traffic.perceived_mbps);
  }
  for (const DirectionSummary& link : {results.downlink, static_cast<const DirectionSummary&>(results.uplink)})
    EXPECT_EQ(link.offered_bits, link.delivered_bits + link.dropped_bits + link.queued_bits);
  EXPECT_EQ(results.timing.jobs.downlink.overall.total.count, 86);
}

TEST_P(EachBackend, InAStillNetworkEveryActionTakesEffectInTheNextStep) {
  std::vector<std::pair<Tti, int>> handovers;
  const auto keep = [&](const TtiOutcome& outcome) {
    for (const CellChange& change : outcome.cell_changes) handovers.emplace_back(outcome.tti, change.to);
  };
  Simulation simulation{two_still_cells(), {.engine = engine(), .on_tti = keep}};
  const auto expect_then = [&](int cell, double rsrp_dbm) {
    simulation.step();
    EXPECT_EQ(simulation.network().users[0].cell, cell) << "at " << simulation.now();
    EXPECT_NEAR(simulation.network().users[0].rsrp_dbm, rsrp_dbm, 0.01);
    simulation.step(6);
  };
  expect_then(0, rsrp_dbm_at(100));
  simulation.place_user(0, 310, 0);
  expect_then(1, rsrp_dbm_at(50));
  simulation.adjust_cell(1, {.power_dbm = 0});  // It led by 16.5 dB.
  expect_then(0, rsrp_dbm_at(310));
  simulation.adjust_cell(1, {.offset_db = 4});
  expect_then(1, rsrp_dbm_at(50) - 20);
  simulation.hand_over(0, 0);
  expect_then(0, rsrp_dbm_at(310));
  simulation.adjust_cell(1, {.power_dbm = 20});
  expect_then(0, rsrp_dbm_at(310));
  simulation.adjust_cell(0, {.on = false});
  EXPECT_THAT([&] { simulation.hand_over(0, 0); }, throws_saying<InputError>("the cell is off"));
  expect_then(1, rsrp_dbm_at(50));
  EXPECT_THAT(handovers,
              ::testing::ElementsAre(std::pair{14, 0}, std::pair{21, 1}, std::pair{28, 0}, std::pair{42, 1}));
  EXPECT_EQ(simulation.results().handover.handovers, 4);
  EXPECT_EQ(simulation.results().timing.jobs.downlink.overall.total.count, 49);
}

TEST_P(EachBackend, AfterANewPowerStillUsersAreAsIfTheCellHadAlwaysHadIt) {
  Scenario scenario = small_network();
  scenario.mobility.steerable = true;
  scenario.layout.sites = 7;
  scenario.cell = {{.x_m = 150, .y_m = 80, .power_dbm = 20}};
  Simulation steered{scenario, {.engine = engine()}};
  scenario.cell[0].power_dbm = 46;
  const Network expected = Simulation{scenario, {.engine = engine()}}.network();
  steered.step(15);
  steered.adjust_cell(21, {.power_dbm = 46});
  for (const int ttis : {1, 30}) {
    steered.step(ttis);
    for (std::size_t i = 0; i < expected.users.size(); ++i) {
      const auto traits = [i](const Network& network) {
        const User& user = network.users[i];
        return std::tuple{user.cell, user.geometry_db, user.rsrp_dbm, user.line_of_sight, user.x_m};
      };
      EXPECT_EQ(traits(steered.network()), traits(expected)) << i;
    }
  }
}

TEST_P(EachBackend, AfterNewTiltsStillUsersHaveTheChannelOfCellsThatHadAlwaysHadThem) {
  Scenario scenario = small_network();
  scenario.mobility.steerable = true;
  scenario.cells.tilt_deg = 16;  // Far sites are weak, so the change gives users links to other sites.
  Log log;
  Simulation steered{scenario, {.engine = engine(), .on_tti = write_to(log)}};
  scenario.cells.tilt_deg = 2;
  Simulation expected{scenario, {.engine = engine()}};
  const auto cells = static_cast<int>(steered.network().cells.size());
  steered.step(15);
  for (int cell = 0; cell < cells; ++cell) steered.adjust_cell(cell, {.tilt_deg = 2});
  steered.step(2);
  expected.step(17);
  for (int user = 0; user < std::ssize(expected.network().users); ++user) {
    std::vector<Link> links(cells);
    for (int cell = 0; cell < cells; ++cell) links[cell] = {.user = user, .cell = cell};
    ASSERT_EQ(steered.channels(links).values, expected.channels(links).values) << user;
  }

  // A clone's back end gets all rays anew, so it shows one that the tilts should have sent and did not.
  Log cloned_log;
  Simulation clone = steered.clone(write_to(cloned_log));
  log.clear();
  steered.step(20);
  clone.step(20);
  EXPECT_EQ(log, cloned_log);
}

TEST_P(EachBackend, ACellThatIsSwitchedOffHandsItsUsersOverAndNoLinkFails) {
  for (Scenario scenario : {small_network(), banded_network(), living_districts()}) {
    scenario.run.warmup_ms = 0;
    scenario.handover = {.enabled = true, .offset_db = 15, .hysteresis_db = 15, .out_of_sync_db = -100};
    Simulation simulation{scenario, {.engine = engine()}};
    simulation.step(13);
    const int cell = simulation.network().users[0].cell;
    const int users = simulation.observe().cells.users[cell];
    simulation.adjust_cell(cell, {.on = false});
    simulation.step();
    EXPECT_EQ(simulation.observe().cells.users[cell], 0);
    const HandoverSummary counts = simulation.results().handover;
    EXPECT_EQ(counts.handovers, users);
    EXPECT_EQ(counts.handover_failures + counts.radio_link_failures, 0);
  }
}

TEST_P(EachBackend, AllUsersOfAStillNetworkMayGatherInOneCell) {
  Scenario scenario = small_network();
  scenario.users.attach_all = true;
  scenario.handover.interruption_ms = 0;
  std::set<int> reported;
  const auto keep = [&](const TtiOutcome& outcome) {
    for (const CsiReport& report : outcome.tti < 40 ? std::span<const CsiReport>{} : outcome.csi)
      reported.insert(report.user);
  };
  Simulation simulation{scenario, {.engine = engine(), .on_tti = keep}};
  const std::vector<User>& users = simulation.network().users;
  simulation.step(23);
  for (int user = 0; user < 50; ++user) simulation.hand_over(user, 4);
  simulation.step(26);
  EXPECT_EQ(std::ranges::count(users, 4, &User::cell), 50);
  EXPECT_EQ(reported.size(), 50);
}

TEST_P(EachBackend, CoverageCountsTheTimeBeforeTheFirstAction) {
  Scenario scenario = two_still_cells();
  scenario.users.attach_all = false;
  Simulation simulation{scenario, {.engine = engine()}};
  simulation.step(120);
  simulation.place_user(0, 1e5, 0);
  simulation.step(40);
  EXPECT_EQ(simulation.results().out_of_coverage_fraction, 0.25);
}

TEST_P(EachBackend, WhatAUserHasDecodedWhenItLeavesIsDelivered) {
  Scenario scenario = two_still_cells();
  scenario.downlink.traffic.model = TrafficModel::none;
  for (const bool lockstep : {false, true}) {
    std::vector<std::pair<Tti, bool>> ends;
    const auto keep = [&](const TtiOutcome& outcome) {
      for (const PacketOutcome& packet : outcome.packets) ends.emplace_back(packet.end, packet.delivered);
    };
    Simulation simulation{scenario, {.engine = engine(), .on_tti = keep, .lockstep = lockstep}};
    simulation.step(20);
    simulation.push_packet(Direction::downlink, 0, 20);
    simulation.step();
    simulation.leave(0);
    simulation.step(10);
    EXPECT_THAT(ends, ::testing::ElementsAre(std::pair{20, true}));
    EXPECT_EQ(simulation.results().downlink.delivered_bits, 160);
  }
}

TEST_P(EachBackend, APacketThatIsDecodedJustBeforeAHandoverIsDeliveredThen) {
  Scenario scenario = two_still_cells();
  scenario.downlink.traffic.model = TrafficModel::none;
  Simulation simulation{scenario, {.engine = engine()}};
  simulation.step(20);
  simulation.push_packet(Direction::downlink, 0, 20);
  simulation.step();
  simulation.hand_over(0, 1);
  simulation.step(100);
  const DirectionSummary downlink = simulation.results().downlink;
  EXPECT_EQ(downlink.delivered_bits, 160);
  EXPECT_NEAR(downlink.traffic.mean_delay_ms, 1, 1e-9);
}

TEST_P(EachBackend, APacketForAUserThatIsNotThereIsLostAtOnce) {
  Scenario scenario = two_still_cells();
  scenario.downlink.traffic.model = TrafficModel::none;
  std::vector<std::pair<Tti, bool>> ends;
  const auto keep = [&](const TtiOutcome& outcome) {
    for (const PacketOutcome& packet : outcome.packets) ends.emplace_back(packet.end, packet.delivered);
  };
  Simulation simulation{scenario, {.engine = engine(), .on_tti = keep}};
  simulation.leave(0);
  simulation.step(20);
  simulation.push_packet(Direction::downlink, 0, 20);
  simulation.step(10);
  simulation.join(0);
  simulation.step(30);
  EXPECT_THAT(ends, ::testing::ElementsAre(std::pair{20, false}));
  const DirectionSummary downlink = simulation.results().downlink;
  EXPECT_EQ(std::tuple(downlink.offered_bits, downlink.dropped_bits, downlink.delivered_bits), std::tuple(160, 160, 0));
}

TEST_P(EachBackend, InterferenceOverThermalIsTheMeanOverTheTimeThatACellIsOn) {
  // The one user is at its power limit, and would arrive at its own cell at 30 dB over the noise from 50 m.
  Scenario scenario = flat_link_at(30);
  scenario.run.warmup_ms = 20;
  scenario.uplink.control_prbs = 0;
  scenario.cell = {{.height_m = 10}, {.x_m = 200, .height_m = 10}, {.x_m = -400, .height_m = 10, .on = false}};
  scenario.user = {{.x_m = 50, .height_m = 10}};
  const auto rise_at = [](double distance_m) { return 1000 * std::pow(distance_m / 50, -2.2); };
  Simulation simulation{scenario, {.engine = engine()}};
  simulation.step(420);
  simulation.place_user(0, -50, 0);
  simulation.adjust_cell(2, {.on = true});
  simulation.step(400);
  simulation.adjust_cell(2, {.on = false});
  simulation.step(400);
  simulation.finish();
  const std::vector<CellResult> cells = simulation.results().cells;
  // The jump costs the user some 2% of those stretches' grants.
  EXPECT_NEAR(cells[1].interference_over_thermal_db, 10 * std::log10(1 + (rise_at(150) + 2 * rise_at(250)) / 3), 0.15);
  EXPECT_NEAR(cells[2].interference_over_thermal_db, 10 * std::log10(1 + rise_at(350)), 0.15);
  EXPECT_DOUBLE_EQ(cells[2].on_fraction, 1.0 / 3);

  Simulation briefly{scenario, {.engine = engine()}};
  briefly.step(100);
  briefly.adjust_cell(2, {.on = true});
  briefly.step(2);
  briefly.finish();
  EXPECT_NEAR(briefly.results().cells[2].interference_over_thermal_db, 10 * std::log10(1 + rise_at(450)), 0.01);
}

TEST(Steering, ACellCountsInTheAveragesUnlessItIsOffThroughout) {
  Scenario scenario = two_still_cells();
  scenario.cell[0].on = false;
  scenario.cell.push_back({.x_m = -900});
  Simulation simulation{scenario};
  simulation.adjust_cell(0, {.on = true});
  simulation.adjust_cell(2, {.on = false});
  simulation.step(150);
  simulation.adjust_cell(0, {.on = false});
  simulation.step(50);
  simulation.finish();
  const Results results = simulation.results();
  EXPECT_EQ(std::pair(results.cells[0].on_fraction, results.cells[2].on_fraction), std::pair(0.75, 0.0));
  EXPECT_GT(results.cells[0].dl_mbps, 0);
  EXPECT_NEAR(results.downlink.mean_cell_mbps, results.users[0].dl_mbps / 2, 1e-9);
}

TEST_P(EachBackend, ACellIsOfferedWhatCameWhileItHadTheUser) {
  Scenario scenario = two_still_cells();
  scenario.downlink.traffic.model = TrafficModel::none;
  Simulation simulation{scenario, {.engine = engine()}};
  const auto send = [&](int bytes) {
    simulation.push_packet(Direction::downlink, 0, bytes);
    simulation.step(100);
  };
  send(1000);
  simulation.leave(0);
  send(500);
  simulation.place_user(0, 300, 0);
  simulation.join(0);
  send(3000);
  simulation.leave(0);
  simulation.step(100);
  simulation.finish();
  const std::vector<CellResult> cells = simulation.results().cells;
  EXPECT_DOUBLE_EQ(cells[0].dl_offered.value().mbps, 8 * 1000 / 400e3);
  EXPECT_DOUBLE_EQ(cells[1].dl_offered.value().mbps, 8 * 3000 / 400e3);
}

TEST(Steering, ABandThatIsOffThroughoutAddsNoBandwidthToTheEfficiency) {
  Simulation simulation{banded_network()};
  for (int number = 0; const Cell& cell : simulation.network().cells)
    simulation.adjust_cell(number++, {.on = cell.on && cell.band == 0});
  simulation.step(100);
  const Results results = simulation.results();
  EXPECT_NEAR(results.downlink.cell_spectral_efficiency, results.bands[0].downlink.cell_spectral_efficiency, 1e-9);
}

TEST(Steering, OnAWrappedGridAWaypointMayCountFromTheObservedPlace) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
  scenario.layout.wrap_around = true;
  Simulation simulation{scenario};
  simulation.place_user(0, 5100, 30);
  simulation.step();
  const User seen = simulation.network().users[0];
  EXPECT_LT(std::hypot(seen.x_m, seen.y_m), 500 / std::sqrt(3));
  simulation.add_waypoint(0, {200, seen.x_m + 5, seen.y_m});
  simulation.step(250);
  EXPECT_NEAR(simulation.network().users[0].x_m, seen.x_m + 5, 1e-6);
}

TEST(Steering, ASteadyFeedOfFewReportsIsFollowedAtItsTrueSpeed) {
  Simulation simulation{two_still_cells()};
  for (double latest_m = 0; simulation.now() < 10'000; simulation.step(40)) {
    const auto now_ms = static_cast<double>(simulation.now());
    if (simulation.now() % 2000 == 0) simulation.add_waypoint(0, {now_ms, 50 + now_ms / 100, 0});
    const double found_m = simulation.network().users[0].x_m;
    const double way_m = found_m - std::exchange(latest_m, found_m);
    if (now_ms > 4200) {
      ASSERT_NEAR(way_m, 0.4, 1e-6) << "at " << now_ms;
    }
  }
}

TEST(Steering, APlaceThatTheChannelLacksIsRefusedAndTheRunGoesOn) {
  const auto near_only = [](const LinkEnds& ends) { return ends.x_m < 500 ? -90 : throw InputError{"Too far."}; };
  Simulation simulation{two_still_cells(), {.channel = {near_only}}};
  simulation.step(10);
  EXPECT_THAT([&] { simulation.place_user(0, 600, 0); }, throws_saying<InputError>("Too far"));
  EXPECT_THAT([&] { simulation.add_waypoint(0, {10, 600, 0}); }, throws_saying<InputError>("Too far"));
  simulation.step(50);
  EXPECT_EQ(simulation.results().users[0].x_m, 100);
}

TEST(Steering, AFailureWhileSettingUpAgainLeavesAnObjectThatThrows) {
  bool broken = false;
  const auto gain_db = [&](const LinkEnds& /*ends*/) { return broken ? throw InputError{"Broken."} : -90; };
  Simulation simulation{two_still_cells(), {.channel = {gain_db}}};
  simulation.place_user(0, 600, 0);
  broken = true;
  EXPECT_THAT([&] { simulation.step(); }, throws_saying<InputError>("Broken"));
  EXPECT_THAT([&] { std::ignore = simulation.results(); }, throws_saying<Error>("an earlier call failed"));
  EXPECT_EQ(simulation.network().users.size(), 1);
}

TEST_P(EachBackend, AnActionThatChangesNothingLeavesTheChannelAsItWas) {
  for (Scenario scenario : {small_network(), moving_traffic()}) {
    scenario.users.handover_margin_db = 3;
    Simulation plain{scenario, {.engine = engine()}};
    plain.step(17);
    Simulation steered = plain.clone();
    // There and back, so that every user's update is done again.
    steered.adjust_cell(1, {.power_dbm = plain.network().cells[1].power_dbm + 1e-6});
    steered.step();
    steered.adjust_cell(1, {.power_dbm = plain.network().cells[1].power_dbm});
    steered.step(9);
    plain.step(10);
    for (int user = 0; user < std::ssize(plain.network().users); ++user) {
      ASSERT_EQ(steered.network().users[user].cell, plain.network().users[user].cell);
      const std::array link{Link{.user = user, .cell = plain.network().users[user].cell}};
      const ChannelMatrices expected = plain.channels(link);
      const ChannelMatrices found = steered.channels(link);
      double error = 0;
      double power = 0;
      for (std::size_t i = 0; i < expected.values.size(); ++i) {
        error += std::norm(found.values[i] - expected.values[i]);
        power += std::norm(expected.values[i]);
      }
      EXPECT_LT(error, 1e-5 * power);  // A way is counted in 4,096ths of a wavelength.
    }
  }
}

TEST_P(EachBackend, AUserThatLeavesLosesItsPacketsAndItsSlotServesAgain) {
  Scenario scenario = two_still_cells();
  scenario.downlink.traffic.model = scenario.uplink.traffic.model = TrafficModel::none;
  scenario.user[0].joins_ms = 1e6;
  std::vector<std::tuple<std::int64_t, bool, bool>> ends;  // With whether it came after the user had left.
  const auto keep = [&](const TtiOutcome& outcome) {
    for (const PacketOutcome& packet : outcome.packets)
      ends.emplace_back(packet.tag, packet.delivered, packet.end >= 33);
    EXPECT_TRUE(outcome.downlink.empty() || (outcome.tti >= 7 && outcome.tti < 90));
  };
  Simulation simulation{scenario, {.engine = engine(), .on_tti = keep}};
  simulation.step(7);
  simulation.join(0);
  simulation.push_packet(Direction::downlink, 0, 100, 0, 1);
  simulation.push_packet(Direction::downlink, 0, 1'000'000, 0, 2);
  simulation.push_packet(Direction::uplink, 0, 1'000'000, 0, 3);
  simulation.step(26);
  simulation.leave(0);
  simulation.place_user(0, 380, 0);
  simulation.join(0);
  simulation.push_packet(Direction::downlink, 0, 100, 0, 4);
  simulation.step(57);
  simulation.leave(0);
  EXPECT_THAT([&] { simulation.hand_over(0, 0); }, throws_saying<InputError>("not there"));
  simulation.step(10);
  simulation.finish();
  EXPECT_THAT(ends, ::testing::ElementsAre(std::tuple{1, true, false}, std::tuple{2, false, true},
                                           std::tuple{3, false, true}, std::tuple{4, true, true}));
  const Results results = simulation.results();
  EXPECT_EQ(results.users[0].cell, 1);
  EXPECT_EQ(results.users[0].present_fraction, 0.83);
  EXPECT_EQ(results.downlink.queued_bits + results.uplink.queued_bits, 0);
  EXPECT_EQ(results.downlink.delivered_bits + results.downlink.dropped_bits, 8 * 1'000'200);
}

TEST_P(EachBackend, ACarThatReportsLiveIsFollowedAtTheDefaults) {
  for (const int period_ms : {100, 30, 1000}) {
    Scenario scenario = two_still_cells();
    Simulation simulation{scenario, {.engine = engine()}};
    const auto x_m = [](Tti ms) { return 50 + static_cast<double>(ms) / 50; };  // 72 km/h
    double latest_m = 0;
    while (simulation.now() < 6000) {
      const Tti now = simulation.now();
      if (now % period_ms == 0) simulation.add_waypoint(0, {static_cast<double>(now), x_m(now), 0});
      simulation.step();
      const double found_m = simulation.network().users[0].x_m;
      ASSERT_LE(found_m, x_m(now));
      ASSERT_GE(found_m, x_m(now - period_ms - 3 * 40)) << "at " << now;
      ASSERT_LE(found_m - std::exchange(latest_m, found_m), now == 0 ? 50 : 1.01 * 40 / 50 / 0.8) << "at " << now;
    }
  }
}

TEST_P(EachBackend, AUserThatOutrunsItsSamplesFadesAsOneThatWasDeclaredFast) {
  Scenario scenario = flat_link(300);
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.channel = {.line_of_sight = LineOfSight::never};
  scenario.users.movement = Movement::track;
  const auto sinrs = [&](double speed_kmh) {
    scenario.users.speed_kmh = speed_kmh;
    std::vector<double> seen;
    const auto keep = [&](const TtiOutcome& outcome) { seen.push_back(outcome.downlink[0].blocks[0].sinr_db); };
    Simulation simulation{
        scenario, {.engine = engine(), .downlink_scheduler = fixed_grant(PrbSet::run(0, 6), 0), .on_tti = keep}};
    simulation.add_waypoint(0, {100, 303, 0});
    simulation.step(100);
    return seen;
  };
  EXPECT_EQ(sinrs(3), sinrs(120));
}

TEST_P(EachBackend, InLockstepEachPacketIsToldInItsOwnTtiAndNoResultChanges) {
  for (const bool hands_over : {false, true}) {
    Scenario scenario = moving_traffic();
    scenario.handover.enabled = hands_over;
    scenario.downlink.bler_target = 0.4;
    const Trace usual = trace(scenario, {.engine = engine()});
    std::vector<PacketOutcome> told;
    const Simulation* self = nullptr;
    const auto keep = [&](const TtiOutcome& outcome) {
      EXPECT_EQ(outcome.tti, self->now() - 1);
      for (const PacketOutcome& packet : outcome.packets) EXPECT_EQ(told.emplace_back(packet).end, outcome.tti);
    };
    Simulation simulation{scenario, {.engine = engine(), .on_tti = keep, .lockstep = true}};
    self = &simulation;
    simulation.step(160);
    simulation.finish();
    EXPECT_EQ(users_csv(simulation.results()), users_csv(usual.results));
    const auto facts = [&](const std::vector<PacketOutcome>& packets) {
      std::map<std::tuple<Direction, int, std::int64_t>, std::pair<Tti, bool>> all;
      for (const PacketOutcome& packet : packets)
        EXPECT_TRUE(
            all.try_emplace({packet.direction, packet.user, packet.number}, packet.end, packet.delivered).second);
      return all;
    };
    EXPECT_EQ(facts(told), facts(usual.packets));
    EXPECT_GT(told.size(), 50);
  }
}

TEST_P(EachBackend, EachDropOfABatchIsSteeredAsItWouldBeAlone) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
  scenario.mobility.steerable = true;
  SimulationBatch batch{scenario, 3, {.engine = engine()}};
  Simulation alone{scenario, {.engine = engine()}, 1};
  Simulation untouched{scenario, {.engine = engine()}, 2};
  batch.step(55);
  alone.step(55);
  batch.adjust_cell(1, 2, {.tilt_deg = 2});
  alone.adjust_cell(2, {.tilt_deg = 2});
  batch.add_waypoint(1, 5, {55, 90, 90});
  alone.add_waypoint(5, {55, 90, 90});
  batch.add_waypoint(1, 5, {155, 92, 90});
  alone.add_waypoint(5, {155, 92, 90});
  batch.step(45);
  alone.step(45);
  untouched.step(100);
  EXPECT_EQ(users_csv(batch.results(1)), users_csv(alone.results()));
  EXPECT_EQ(users_csv(batch.results(2)), users_csv(untouched.results()));
  const Observation all = batch.observe();
  EXPECT_TRUE(std::ranges::equal(std::span{all.users.cqi}.subspan(8, 8), alone.observe().users.cqi));
}

/// There are more entries than threads, so their states travel side by side, and on a GPU through pinned memory.
TEST_P(EachBackend, SlowEntriesThatAreUpdatedSideBySideGoOnAsTheyWouldAlone) {
  Scenario scenario = small_network();
  scenario.mobility.steerable = true;
  std::vector<BatchEntry> entries;
  // The MACs of those with packets follow each update on the host, and the others where they run.
  for (int drop = 0; drop < 9; ++drop) {
    scenario.uplink.traffic.model = drop % 2 == 0 ? TrafficModel::voip : TrafficModel::full_buffer;
    entries.push_back({scenario, drop});
  }
  const auto steer = [](SimulationBatch& batch, int first_drop) {
    for (int round = 0; round < 9; ++round) {
      for (int entry = 0; entry < batch.size(); ++entry) {
        const int mix = round + first_drop + entry;
        for (int cell = 0; cell < 21 && mix % 3 > 0; ++cell)
          batch.adjust_cell(entry, cell, {.power_dbm = 46 - mix % 3, .offset_db = (cell * 5 + mix) % 7});
      }
      batch.step(10);
      if (round == 3) batch.reset_statistics();
    }
  };
  SimulationBatch batch{entries, {.engine = {.backend = GetParam(), .threads = 3}}};
  steer(batch, 0);
  for (const int entry : {0, 3, 7, 8}) {
    SimulationBatch alone{entries[entry].scenario, 1, {.engine = {.backend = GetParam(), .mac_on_host = true}}, entry};
    steer(alone, entry);
    EXPECT_GT(alone.results(0).handover.handovers, 10);
    EXPECT_EQ(users_csv(batch.results(entry)), users_csv(alone.results(0)));
  }
}

TEST(Steering, AnObserverMayActButNotStep) {
  Simulation* self = nullptr;
  const auto act = [&](const TtiOutcome& outcome) {
    if (outcome.tti == 3) self->place_user(0, 390, 0);
    EXPECT_THAT([&] { self->step(); }, throws_saying<Error>("while a step is running"));
  };
  Simulation simulation{two_still_cells(), {.on_tti = act}};
  self = &simulation;
  simulation.step(9);
  EXPECT_EQ(simulation.network().users[0].cell, 1);
}

// NOLINTBEGIN(bugprone-use-after-move, clang-analyzer-cplusplus.Move)
TEST(Steering, AChannelsFunctionMayNotUseItsOwnSimulation) {
  const std::vector<std::function<void(Simulation&)>> uses{
      [](Simulation& own) { std::ignore = own.results(); },
      [](Simulation& own) { std::ignore = own.channels(std::array{Link{}}); },
      [](Simulation& own) { own.adjust_cell(0, {.power_dbm = 10}); }};
  for (const auto& use : uses) {
    Simulation* own = nullptr;
    const auto gain_db = [&](const LinkEnds& /*ends*/) {
      if (own != nullptr) use(*own);
      return -80.0;
    };
    Simulation simulation{flat_link(), {.engine = on_cpu, .channel = {.gain_db = gain_db}}};
    simulation.step(3);
    simulation.place_user(0, 70, 0);
    own = &simulation;
    EXPECT_THAT([&] { simulation.step(); }, throws_saying<Error>("from a channel's function"));
  }
}

TEST(Steering, AFinishedOrMovedFromObjectThrows) {
  Scenario scenario = two_still_cells();
  scenario.downlink.traffic.model = TrafficModel::none;
  const Scratch scratch;
  Simulation simulation{scenario};
  const std::vector<std::function<void()>> changes{[&] { simulation.step(); },
                                                   [&] { simulation.push_packet(Direction::downlink, 0, 9); },
                                                   [&] { simulation.join(0); },
                                                   [&] {
                                                     simulation.add_waypoint(0, {0, 0, 0});
                                                   },
                                                   [&] { simulation.leave(0); },
                                                   [&] { simulation.place_user(0, 1, 1); },
                                                   [&] { simulation.hand_over(0, 1); },
                                                   [&] { simulation.adjust_cell(0, {}); },
                                                   [&] { simulation.reset_statistics(); },
                                                   [&] { simulation.save(scratch.path() / "saved"); }};
  simulation.finish();
  for (const auto& change : changes) EXPECT_THAT(change, throws_saying<Error>("has finished"));
  EXPECT_EQ(simulation.observe().tti, 0);

  const Simulation other = std::move(simulation);
  const auto was_moved = throws_saying<Error>("moved from");
  for (const auto& change : changes) EXPECT_THAT(change, was_moved);
  EXPECT_THAT([&] { std::ignore = simulation.results(); }, was_moved);
  EXPECT_THAT([&] { std::ignore = simulation.network(); }, was_moved);
  Phy phy{scenario};
  const Phy other_phy = std::move(phy);
  EXPECT_THAT([&] { phy.submit({}); }, was_moved);
  EXPECT_THAT([&] { phy.collect(); }, was_moved);
  TurboCodec codec{40, on_cpu};
  const TurboCodec other_codec = std::move(codec);
  EXPECT_THAT([&] { std::ignore = codec.decode({}); }, was_moved);
  JobLog log{{}};
  const JobLog other_log = std::move(log);
  EXPECT_THAT([&] { std::ignore = log.timeline(); }, was_moved);
}
// NOLINTEND(bugprone-use-after-move, clang-analyzer-cplusplus.Move)

TEST(PublicTables, HaveTheStandardsEntries) {
  // TS 36.213 Tables 7.1.7.1-1, 7.1.7.1-1A, 8.6.1-1, 7.1.7.2.1-1, 7.1.7.2.2-1 and 7.2.3-1.
  EXPECT_EQ(mcs_entry(McsTable::downlink, 10).bits_per_symbol, 4);
  EXPECT_EQ(mcs_entry(McsTable::uplink, 10).bits_per_symbol, 2);
  EXPECT_EQ(mcs_entry(McsTable::downlink_256qam, 27).tbs_index, 33);
  EXPECT_EQ(tbs_bits(McsTable::downlink, 0, 1), 16);
  EXPECT_EQ(tbs_bits(McsTable::downlink, 28, 100), 75376);
  EXPECT_EQ(tbs_bits(McsTable::downlink, 28, 100, 2), 149776);
  EXPECT_NEAR(cqi_entry(15).bits_per_element, 5.5547, 1e-4);
  for (int cqi = 1; cqi <= 15; ++cqi) {
    const double shannon_db = 10 * std::log10(std::exp2(cqi_entry(cqi).bits_per_element) - 1);
    EXPECT_THAT(cqi_entry(cqi).least_sinr_db - shannon_db, ::testing::AllOf(::testing::Gt(0), ::testing::Lt(4)));
  }
  EXPECT_THROW(std::ignore = mcs_entry(McsTable::downlink_256qam, 28), InputError);
  EXPECT_THROW(std::ignore = tbs_bits(McsTable::uplink, 0, 101), InputError);
  EXPECT_THROW(std::ignore = cqi_entry(0), InputError);
}

}  // namespace
}  // namespace ltemimo::testing
