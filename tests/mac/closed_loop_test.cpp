#include <algorithm>
#include <cmath>

#include "lte/transport_block.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// By brute force over the standard's table.
int largest_block(int prbs, int layers, int elements) {
  int largest = 0;
  for (int index = 0; index <= 26; ++index) {
    const int bits = transport_block_bits(index, prbs, layers);
    const int code_blocks = bits + 24 <= 6144 ? 0 : (bits + 24 + 6119) / 6120;
    if (bits + 24 + 24 * code_blocks <= 0.932 * 6 * layers * elements) largest = std::max(largest, bits);
  }
  return largest;
}

TEST_P(EachBackend, ALoneUserOnAnIdentityChannelGetsTheLargestBlockInEverySubframe) {
  struct Expected {
    double bandwidth_mhz;
    int prbs;
    int ports;
    int control_symbols;
    int elements_per_prb;
    int pbch_elements;
  };
  for (const Expected& c :
       {Expected{10, 50, 1, 1, 150, 276}, Expected{10, 50, 2, 1, 144, 264}, Expected{20, 100, 4, 1, 136, 240},
        Expected{3, 15, 2, 1, 144, 264}, Expected{5, 25, 4, 1, 136, 240}, Expected{1.4, 6, 1, 2, 138, 276}}) {
    Scenario scenario = flat_link_at(45);
    scenario.run = {.duration_ms = 40, .warmup_ms = 50};
    scenario.carrier.bandwidth_mhz = c.bandwidth_mhz;
    scenario.cells.ports = scenario.users.antennas = c.ports;
    scenario.downlink.control_symbols = c.control_symbols;
    const Trace kept = trace(scenario, {.engine = engine()});
    for (int tti = 50; tti < 90; ++tti) {
      const int elements =
          c.prbs * c.elements_per_prb - (tti % 5 == 0 ? 144 : 0) - (tti % 10 == 0 ? c.pbch_elements : 0);
      ASSERT_EQ(kept.downlink[tti].size(), 1);
      const GrantOutcome& sent = kept.downlink[tti][0];
      ASSERT_EQ(sent.grant.rank, c.ports);
      for (int codeword = 0; codeword < std::min(c.ports, 2); ++codeword) {
        ASSERT_EQ(sent.blocks[codeword].bits, largest_block(c.prbs, std::max(c.ports / 2, 1), elements))
            << c.prbs << " PRBs, TTI " << tti;
        ASSERT_TRUE(sent.blocks[codeword].decoded);
      }
    }
  }
}

TEST_P(EachBackend, PeakRatesAreThoseOfTheTables) {
  Scenario scenario = flat_link_at(40);
  scenario.run.duration_ms = 100;
  scenario.downlink.control_symbols = 1;
  scenario.uplink.control_prbs = 0;
  const Results results = run(scenario, {.engine = engine()});
  EXPECT_DOUBLE_EQ(results.users[0].dl_mbps, 36.696);
  EXPECT_DOUBLE_EQ(results.downlink.cell_spectral_efficiency, 3.6696);
  // With sounding, 36,696 bits on 11 symbols have a rate of 0.931.
  EXPECT_DOUBLE_EQ(results.cells[0].ul_mbps, 36.696);
  EXPECT_EQ(results.uplink.delivered_bits, 3'669'600);
}

TEST_P(EachBackend, AStaticUserWithoutFadingReceivesWhatItReports) {
  Scenario scenario = flat_link_at(15);
  scenario.run.duration_ms = 50;
  scenario.channel.shadowing = true;
  scenario.channel.line_of_sight = LineOfSight::random;
  const Trace kept = trace(scenario, {.engine = engine()});
  for (const auto& grants : kept.downlink)
    EXPECT_NEAR(grants.at(0).blocks[0].sinr_db, kept.results.users[0].geometry_db, 0.001);
  for (std::size_t tti = 0; tti < kept.csi.size(); ++tti) {
    ASSERT_EQ(kept.csi[tti].size(), tti % 5 == 0 ? 1 : 0);
    for (const CsiReport& report : kept.csi[tti]) EXPECT_EQ(report.cqi, kept.csi[0][0].cqi);
  }
}

TEST_P(EachBackend, FirstTransmissionBlerSettlesAtItsTarget) {
  for (const double target : {0.05, 0.1, 0.3}) {
    Scenario scenario;
    scenario.run = {.duration_ms = 3000, .warmup_ms = 1000};
    scenario.carrier.bandwidth_mhz = 1.4;
    scenario.layout.sites = 1;
    scenario.cells.power_dbm = 0;
    scenario.users.indoor_fraction = 0;
    scenario.users.speed_kmh = 10;
    scenario.channel.line_of_sight = LineOfSight::never;
    scenario.channel.shadowing = false;
    scenario.user = {
        {.x_m = 130, .y_m = 70}, {.x_m = 110, .y_m = 40}, {.x_m = -120, .y_m = 70}, {.x_m = 10, .y_m = -140}};
    scenario.uplink.p0_dbm = -90;
    scenario.downlink.bler_target = scenario.uplink.bler_target = target;
    const Results results = run(scenario, {.engine = engine()});
    EXPECT_NEAR(results.downlink.first_tx_bler, target, 0.01);
    EXPECT_NEAR(results.uplink.first_tx_bler, target, 0.01);
  }
}

TEST_P(EachBackend, HarqCombinesEightMillisecondsLaterAndThenGivesUp) {
  // MCS 0 needs -6.35 dB. Three copies gain 4.8 dB and two gain 3, so at -10.7 dB it takes exactly three.
  for (const int limit : {4, 2}) {
    Scenario scenario = flat_link_at(-10.7);
    scenario.run = {.duration_ms = 52, .warmup_ms = 0};
    scenario.downlink.control_symbols = 2;
    scenario.uplink.control_prbs = 0;
    scenario.downlink.max_transmissions = scenario.uplink.max_transmissions = limit;
    const SchedulerFactory scheduler = fixed_grant(PrbSet::run(0, 50), 0);
    const Trace kept =
        trace(scenario, {.engine = engine(), .downlink_scheduler = scheduler, .uplink_scheduler = scheduler});
    for (int tti = 0; tti < 48; ++tti) {
      for (const BlockOutcome& block : {kept.downlink[tti].at(0).blocks[0], kept.uplink[tti + 4].at(0).blocks[0]}) {
        EXPECT_EQ(block.transmission, 1 + tti / 8 % std::min(limit, 3));
        EXPECT_EQ(block.decoded, block.transmission == 3);
      }
    }
    EXPECT_TRUE(kept.uplink[3].empty());
    EXPECT_EQ(kept.results.uplink.delivered_bits, limit == 4 ? 16 * 1384 : 0);
    EXPECT_EQ(kept.results.uplink.dropped_bits, limit == 4 ? 0 : 24 * 1384);
  }
}

TEST_P(EachBackend, TwoCodewordsDoNotHoldTheirPrbsByTurns) {
  struct Brief : Scheduler {
    void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) override {
      if (opportunity.tti < 100) allocations.push_back({opportunity.candidates[0].user, opportunity.free});
    }
  };
  Scenario scenario = small_network();
  scenario.run = {.duration_ms = 200, .warmup_ms = 0};
  scenario.downlink.bler_target = 0.8;
  scenario.downlink.outer_loop_step_db = 1;
  const Trace kept = trace(scenario, {.engine = engine(), .downlink_scheduler = [](const SchedulerPlace& /*place*/) {
                                        return std::make_unique<Brief>();
                                      }});
  int alone = 0;
  for (int tti = 0; tti < 200; ++tti) {
    for (const GrantOutcome& sent : kept.downlink[tti]) {
      // Three repeats of the allocated block, and three of one that rode beside the last of them.
      ASSERT_LT(tti, 100 + 6 * 8);
      if (!sent.grant.only_codeword) continue;
      ++alone;
      EXPECT_GT(sent.blocks.at(*sent.grant.only_codeword).transmission, 1);
      EXPECT_EQ(sent.blocks.at(1 - *sent.grant.only_codeword).bits, 0);
    }
  }
  EXPECT_GT(alone, 0);
}

TEST_P(EachBackend, CsiTakesEffectAfterExactlyItsDelay) {
  for (const int delay_ms : {1, 3, 6, 11}) {
    Scenario scenario = small_network();
    scenario.users.speed_kmh = 30;
    scenario.downlink.csi_delay_ms = delay_ms;
    scenario.downlink.max_transmissions = 1;
    const Trace kept = trace(scenario, {.engine = engine()});
    std::vector<CsiReport> known(50);
    for (int tti = 0; tti < std::ssize(kept.downlink); ++tti) {
      if (tti >= delay_ms) {
        for (const CsiReport& report : kept.csi[tti - delay_ms]) known[report.user] = report;
      }
      for (const GrantOutcome& sent : kept.downlink[tti]) {
        ASSERT_EQ(sent.grant.rank, known[sent.grant.user].rank);
        ASSERT_EQ(sent.grant.pmi, known[sent.grant.user].pmi);
      }
    }
  }
}

TEST_P(EachBackend, SoundingTakesEffectAfterExactlyItsDelay) {
  struct Watcher : Scheduler {
    explicit Watcher(std::vector<Tti>& list) : changes{list} {}
    void schedule(const Opportunity& opportunity, std::vector<Allocation>& /*allocations*/) override {
      const float bits = opportunity.candidates[0].bits_per_prb[10];
      if (previous > 0 && bits != previous) changes.push_back(opportunity.tti);
      previous = bits;
    }
    std::vector<Tti>& changes;
    float previous = 0;
  };
  for (const int delay_ms : {5, 8, 13}) {
    Scenario scenario = flat_link_at(0);
    scenario.run = {.duration_ms = 30, .warmup_ms = 0};
    scenario.channel.fading = Fading::clusters;
    scenario.uplink.sounding_delay_ms = delay_ms;
    std::vector<Tti> changes;
    std::ignore = run(scenario, {.engine = engine(), .uplink_scheduler = [&](const SchedulerPlace& /*place*/) {
                                   return std::make_unique<Watcher>(changes);
                                 }});
    EXPECT_THAT(changes, ::testing::ElementsAre(delay_ms, 10 + delay_ms, 20 + delay_ms));
  }
}

TEST_P(EachBackend, UplinkPowerFollowsTheLossUpToTheCapAndCoversOnlyTheGrant) {
  struct Expected {
    double loss_db;
    int prbs;
    double power_dbm;
  };
  for (const Expected& c : {Expected{100, 10, 10}, Expected{130, 10, 23}, Expected{130, 4, 23}}) {
    Scenario scenario = flat_link(1200);
    scenario.run.duration_ms = 0;
    scenario.cells.antenna.gain_dbi = run(scenario).users[0].coupling_loss_db - c.loss_db;
    scenario.run = {.duration_ms = 5, .warmup_ms = 0};
    scenario.uplink.p0_dbm = -80;
    const GrantOutcome sent =
        trace(scenario, {.engine = engine(), .uplink_scheduler = fixed_grant(PrbSet::run(5, c.prbs))}).uplink[4].at(0);
    EXPECT_NEAR(sent.grant.power_dbm.value(), c.power_dbm, 0.01);
    const double noise_dbm = -174 + 10 * std::log10(180e3) + 5;
    EXPECT_NEAR(sent.blocks[0].sinr_db + noise_dbm + c.loss_db, c.prbs == 4 ? 16.98 : c.power_dbm - 10, 0.01);
  }
}

TEST_P(EachBackend, AnUplinkThatIsNotYetMeasuredGetsTheMcsOfItsLinkBudget) {
  Scenario scenario = flat_link_at(15);
  scenario.run = {.duration_ms = 20, .warmup_ms = 0};
  scenario.uplink.outer_loop_step_db = 0;
  const Trace kept = trace(scenario, {.engine = engine(), .uplink_scheduler = fixed_grant(PrbSet::run(5, 3))});
  EXPECT_EQ(kept.uplink[4].at(0).grant.mcs[0], kept.uplink[19].at(0).grant.mcs[0]);
  EXPECT_GT(kept.uplink[4].at(0).grant.mcs[0], 20);
}

TEST_P(EachBackend, AThousandUsersInOneCellAreAllServed) {
  for (const SchedulerKind kind : {SchedulerKind::proportional_fair, SchedulerKind::round_robin}) {
    Scenario scenario = flat_link();
    scenario.user.clear();
    scenario.users.count = 1000;
    scenario.users.indoor_fraction = 0;
    scenario.carrier.bandwidth_mhz = 3;
    scenario.run = {.duration_ms = 1100, .warmup_ms = 0};
    scenario.downlink.csi_period_ms = scenario.uplink.sounding_period_ms = 200;
    scenario.downlink.scheduler = scenario.uplink.scheduler = kind;
    for (const UserResult& user : run(scenario, {.engine = engine()}).users)
      ASSERT_GT(std::min(user.dl_mbps, user.ul_mbps), 0) << user.user;
  }
}

TEST_P(EachBackend, OutcomesAddUpToTheResults) {
  const Trace kept = trace(small_network(), {.engine = engine()});
  std::vector<double> mbps(50);
  for (int tti = 10; tti < 50; ++tti) {
    for (const GrantOutcome& sent : kept.downlink[tti]) {
      for (const BlockOutcome& block : sent.blocks) mbps[sent.grant.user] += block.decoded ? block.bits / 40e3 : 0;
    }
  }
  for (const UserResult& user : kept.results.users) EXPECT_NEAR(user.dl_mbps, mbps[user.user], 1e-9);
  std::ranges::sort(mbps);
  EXPECT_NEAR(kept.results.downlink.edge_spectral_efficiency, (0.55 * mbps[2] + 0.45 * mbps[3]) / 5, 1e-9);
}

TEST_P(EachBackend, BetterReceiversAndSchedulersCarryMore) {
  const auto efficiency = [&](Receiver receiver, SchedulerKind scheduler) {
    Scenario scenario = small_network();
    scenario.run = {.duration_ms = 150, .warmup_ms = 100};
    scenario.users.count = 100;
    scenario.downlink.receiver = scenario.uplink.receiver = receiver;
    scenario.downlink.scheduler = scenario.uplink.scheduler = scheduler;
    const Results results = run(scenario, {.engine = engine()});
    return std::array{results.downlink.cell_spectral_efficiency, results.uplink.cell_spectral_efficiency};
  };
  const auto best = efficiency(Receiver::mmse_irc, SchedulerKind::proportional_fair);
  EXPECT_THAT(efficiency(Receiver::mrc, SchedulerKind::proportional_fair), ::testing::Pointwise(::testing::Lt(), best));
  EXPECT_THAT(efficiency(Receiver::mmse_irc, SchedulerKind::round_robin), ::testing::Pointwise(::testing::Lt(), best));
}

}  // namespace
}  // namespace ltemimo::testing
