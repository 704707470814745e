// The MAC decides alike in the jobs and on the host. On a GPU, that is a warp against a thread.

#include "support/fixtures.hpp"
#include "support/outcome_log.hpp"

namespace ltemimo::testing {
namespace {

void expect_the_same_on_the_host(const Scenario& scenario, Backend backend) {
  Log in_jobs;
  Log on_host;
  const Results results = run(scenario, {.engine = {.backend = backend}, .on_tti = write_to(in_jobs)});
  const Results other =
      run(scenario, {.engine = {.backend = backend, .mac_on_host = true}, .on_tti = write_to(on_host)});
  EXPECT_TRUE(in_jobs == on_host);
  EXPECT_TRUE(users_csv(results) == users_csv(other));
  EXPECT_TRUE(users_csv(results) == users_csv(run(scenario, {.engine = {.backend = backend}})))
      << "without an observer";
  for (const DirectionSummary* summary : std::array<const DirectionSummary*, 2>{&results.downlink, &results.uplink}) {
    EXPECT_GT(summary->delivered_bits, 0);
    EXPECT_EQ(summary->offered_bits, summary->delivered_bits + summary->dropped_bits + summary->queued_bits);
  }
}

TEST_P(EachBackend, TheMacIsTheSameOnTheHostWithEveryOptionOfTheRadio) {
  expect_the_same_on_the_host(elaborate_network(), GetParam());
}

TEST_P(EachBackend, TheMacIsTheSameOnTheHostWithPacketsAndHandoverInAnyFrame) {
  for (const std::optional<int> config : {std::optional<int>{}, std::optional{0}, std::optional{5}}) {
    SCOPED_TRACE(config.value_or(-1));
    Scenario scenario = moving_traffic();
    scenario.carrier.tdd_config = config;
    expect_the_same_on_the_host(scenario, GetParam());
  }
}

TEST_P(EachBackend, TheMacIsTheSameOnTheHostWithBearersGroupsAndCancelledCrs) {
  Scenario scenario = moving_traffic();
  const TrafficSettings speech{.model = TrafficModel::voip, .discard_ms = 30, .qci = 1, .semi_persistent = true};
  scenario.bearer = {{"speech", "", speech, speech}};
  scenario.downlink.crs_cancellation = scenario.downlink.multi_user = scenario.uplink.multi_user = true;
  scenario.uplink.receiver = Receiver::mmse_sic;
  expect_the_same_on_the_host(scenario, GetParam());
}

TEST_P(EachBackend, TheMacIsTheSameOnTheHostWithBeamsAndBundles) {
  expect_the_same_on_the_host(beamed_network(8), GetParam());
}

/// Without packets or an observer, the jobs' side also follows each update.
TEST_P(EachBackend, SlowTheMacIsTheSameOnTheHostWhenUsersWithFullBuffersHandOver) {
  for (const Scenario& scenario : {moving_traffic(), beamed_network(8), banded_network()})
    expect_the_same_on_the_host(with_full_buffers(scenario), GetParam());
}

TEST_P(EachBackend, TheMacIsTheSameOnTheHostWhenOneStepLearnsTwoReportsOfAUser) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
  scenario.run = {.duration_ms = 60, .warmup_ms = 5};
  scenario.users.count = 40;
  scenario.users.speed_kmh = 60;
  scenario.carrier.tdd_config = 5;
  scenario.downlink.csi_period_ms = 2;
  expect_the_same_on_the_host(scenario, GetParam());
}

/// Some cells have more users than a warp has threads, and than fit into a team's own room.
TEST_P(EachBackend, SlowTheMacIsTheSameOnTheHostForEachSchedulerInCrowdedCells) {
  int turn = 0;
  for (const SchedulerKind kind : {SchedulerKind::proportional_fair, SchedulerKind::round_robin,
                                   SchedulerKind::max_throughput, SchedulerKind::alpha_fair}) {
    SCOPED_TRACE(static_cast<int>(kind));
    Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 2);
    scenario.run = {.duration_ms = 40, .warmup_ms = 5};
    scenario.carrier.bandwidth_mhz = std::array{20.0, 5.0, 15.0, 1.4}[turn];
    scenario.users.count = 130;
    scenario.downlink.scheduler = scenario.uplink.scheduler = kind;
    scenario.downlink.csi_delay_ms = 1 + 3 * turn;
    if (turn == 0) {
      scenario.downlink.transmission_mode = 9;
      scenario.downlink.multi_user = scenario.uplink.multi_user = true;
    } else if (turn == 1) {
      scenario.coordination.reuse = Reuse::soft;
    } else if (turn == 2) {
      scenario.users.category = 1;
      scenario.downlink.max_grants = scenario.uplink.max_grants = 3;
    } else {
      scenario.downlink.traffic = scenario.uplink.traffic = {.model = TrafficModel::voip};
    }
    expect_the_same_on_the_host(scenario, GetParam());
    ++turn;
  }
}

TEST_P(EachBackend, ResultsInMidRunAccountForEveryBitAndChangeNothing) {
  Simulation asked{moving_traffic(), {.engine = engine()}};
  Simulation left_alone{moving_traffic(), {.engine = engine()}};
  while (asked.now() < 90) {
    asked.step();
    left_alone.step();
    if (asked.now() < 20 || asked.now() % 3 != 0) continue;
    const DirectionSummary so_far = asked.results().downlink;
    ASSERT_EQ(so_far.offered_bits, so_far.delivered_bits + so_far.dropped_bits + so_far.queued_bits);
  }
  EXPECT_GT(asked.results().downlink.dropped_bits, 0);
  EXPECT_TRUE(users_csv(asked.results()) == users_csv(left_alone.results()));
}

}  // namespace
}  // namespace ltemimo::testing
