#include <cmath>
#include "rrc/radio_link_monitor.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

Scenario link_at(double snr_db) {
  Scenario scenario = flat_link_at(snr_db);
  scenario.users.attach_all = false;
  return scenario;
}

Scenario with_far_user(Scenario scenario) {
  scenario.user.push_back({.x_m = 30'000});
  return scenario;
}

TEST_P(EachBackend, AUserOutOfReachGetsNothingAndCostsNothing) {
  for (const SchedulerKind kind :
       {SchedulerKind::proportional_fair, SchedulerKind::round_robin, SchedulerKind::alpha_fair}) {
    Scenario scenario = link_at(15);
    scenario.run.duration_ms = 200;
    scenario.downlink.scheduler = scenario.uplink.scheduler = kind;
    const Results alone = run(scenario, {.engine = engine()});
    const Trace both = trace(with_far_user(scenario), {.engine = engine()});
    for (const auto* direction : {&both.downlink, &both.uplink}) {
      for (const auto& outcomes : *direction)
        EXPECT_THAT(outcomes,
                    ::testing::Each(::testing::Truly([](const GrantOutcome& each) { return each.grant.user == 0; })));
    }
    EXPECT_NEAR(both.results.users[0].dl_mbps / alone.users[0].dl_mbps, 1, 0.02);
    EXPECT_FALSE(both.results.users[1].in_coverage());
    EXPECT_EQ(both.results.out_of_coverage_fraction, 0.5);
    // It is the lower of the two users, so the 5th percentile lies a twentieth of the way up from 0.
    EXPECT_NEAR(both.results.downlink.edge_spectral_efficiency, 0.05 * both.results.users[0].dl_mbps / 10, 1e-9);
  }
}

TEST(CoverageRule, EndsAtTheLeastSinrOfEachDirection) {
  for (const double over_db : {-0.05, 0.05}) {
    EXPECT_EQ(attach(link_at(-8 + over_db)).users[0].dl_in_coverage, over_db > 0);
    const Results uplink = attach(link_at(-5 + over_db));
    EXPECT_EQ(uplink.users[0].ul_in_coverage, over_db > 0);
    EXPECT_EQ(uplink.downlink.out_of_coverage_fraction, 0);
  }
}

TEST(CoverageRule, IsEverybodysIfAllAttach) {
  Scenario scenario = with_far_user(flat_link());
  scenario.users.attach_all = true;
  EXPECT_EQ(attach(scenario).out_of_coverage_fraction, 0);
}

/// In line of sight before the breakpoint, 3.5 GHz loses 4.9 dB more than 2 GHz.
TEST_P(EachBackend, ACarrierThatCannotReachAUserGivesItNothing) {
  Scenario scenario = link_at(-5);
  scenario.run.duration_ms = 50;
  scenario.uplink.enabled = false;
  scenario.secondary_carrier = {{.frequency_ghz = 3.5}};
  const Trace kept = trace(scenario, {.engine = engine()});
  for (const auto& outcomes : kept.downlink) {
    for (const GrantOutcome& outcome : outcomes) EXPECT_EQ(outcome.grant.carrier, 0);
  }
  EXPECT_GT(kept.results.users[0].dl_mbps, 0);
  for (const Results& results : {kept.results, attach(scenario)}) {
    EXPECT_THAT(results.downlink.carrier_out_of_coverage_fractions, ::testing::ElementsAre(0, 1));
    EXPECT_EQ(results.out_of_coverage_fraction, 0);
  }
}

/// Beyond the breakpoint at 320 m the loss rises by 40 dB a decade, so the SNR passes -8 dB at 330 m.
TEST_P(EachBackend, AUserThatLeavesCoverageCountsForTheTimeThatItIsOut) {
  Scenario scenario = link_at(-8 + 22 * std::log10(std::hypot(320, 23.5) / std::hypot(300, 23.5)) +
                              40 * std::log10(std::hypot(330, 23.5) / std::hypot(320, 23.5)));
  scenario.run = {.duration_ms = 1000, .warmup_ms = 0};
  scenario.uplink.enabled = false;
  scenario.user = {{.track = {{0, 300, 0}, {1000, 400, 0}}}};
  EXPECT_NEAR(run(scenario, {.engine = engine()}).out_of_coverage_fraction, 0.7, 0.041);
}

TEST(RadioLinkMonitor, AveragesOver200And100Ms) {
  std::array<float, 5> samples{};
  int heard_ms = 0;
  RadioLinkMonitor monitor{40, samples, heard_ms};
  for (const double sinr : {1, 2, 4, 8}) monitor.add(sinr);
  EXPECT_FALSE(monitor.mean(200));
  monitor.add(16);
  EXPECT_NEAR(monitor.mean(200).value().db, 10 * std::log10(31.0 / 5), 1e-6);
  EXPECT_NEAR(monitor.mean(100).value().db, 10 * std::log10(0.4 * 16 + 0.4 * 8 + 0.2 * 4), 1e-6);
  monitor.restart();
  EXPECT_FALSE(monitor.mean(100));
}

}  // namespace
}  // namespace ltemimo::testing
