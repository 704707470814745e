#include <cmath>
#include <ltemimo/link.hpp>
#include <numbers>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

/// QPSK on six PRBs with a known channel, and next to no decoding.
LinkCase narrow_link(double snr_db, int subframes) {
  return {.signal = {.bandwidth_mhz = 1.4, .mcs = 0},
          .receiver = {.estimation = ChannelEstimation::ideal, .decoder = {.iterations = 1}},
          .sweep = {{snr_db}, subframes, subframes}};
}

LinkCase fading_link(double snr_db, int subframes) {
  LinkCase link = narrow_link(snr_db, subframes);
  link.channel = {LinkChannel::epa, 70};
  return link;
}

LinkPoint point_of(const LinkCase& link, const EngineOptions& engine) { return run_link(link, {engine}).points.at(0); }

double qpsk_ber(double snr_linear) { return std::erfc(std::sqrt(snr_linear / 2)) / 2; }
double rayleigh_ber(double snr_linear) { return (1 - std::sqrt(snr_linear / (2 + snr_linear))) / 2; }

/// Maximum-ratio combining of two Rayleigh branches of unequal mean SNRs: Proakis, Digital Communications, §14.5.
double two_branch_ber(double a, double b) { return (a * rayleigh_ber(a) - b * rayleigh_ber(b)) / (a - b); }

/// Within twice the reach of its 95% interval, which must itself be narrow.
void expect_near(const Proportion& measured, double expected, const char* what) {
  EXPECT_NEAR(measured.value, expected, measured.high - measured.low) << what;
  EXPECT_LT(measured.high - measured.low, 0.2 * expected) << what;
}

TEST_P(EachBackend, UncodedErrorsOnWhiteNoiseFollowTheGaussianTail) {
  const double snr = std::pow(10, 0.2);
  LinkCase link = narrow_link(2, 100);
  expect_near(point_of(link, engine()).uncoded_ber, qpsk_ber(snr), "downlink");
  link.signal.direction = Direction::uplink;
  expect_near(point_of(link, engine()).uncoded_ber, qpsk_ber(snr), "uplink");
  link.receiver.antennas = 2;
  expect_near(point_of(link, engine()).uncoded_ber, qpsk_ber(2 * snr), "two antennas");
  // Each of two orthogonal layers has half the power, and both antennas.
  link.signal.tx_antennas = link.signal.layers = 2;
  expect_near(point_of(link, engine()).uncoded_ber, qpsk_ber(snr), "two uplink layers");
  link.signal.direction = Direction::downlink;
  for (const int mode : {3, 4}) {
    link.signal.transmission_mode = mode;
    expect_near(point_of(link, engine()).uncoded_ber, qpsk_ber(snr), "two downlink layers");
  }
}

TEST_P(EachBackend, UncodedErrorsInFadingFollowRayleighsLaw) {
  const double snr = std::pow(10, 0.4);
  LinkCase link = fading_link(4, 1500);
  expect_near(point_of(link, engine()).uncoded_ber, rayleigh_ber(snr), "one antenna");
  link.signal.transmission_mode = 2;
  for (const int ports : {2, 4}) {
    link.signal.tx_antennas = ports;
    expect_near(point_of(link, engine()).uncoded_ber, two_branch_ber(0.501 * snr, 0.499 * snr), "transmit diversity");
  }
  link = fading_link(4, 1500);
  link.receiver.antennas = 2;
  link.channel.correlation = Correlation::high;
  expect_near(point_of(link, engine()).uncoded_ber, two_branch_ber(1.9 * snr, 0.1 * snr), "a correlation of 0.9");
}

TEST_P(EachBackend, DopplerLeaksBetweenSubcarriers) {
  // The classical spectrum leaks (pi f T)^2 / 6 of the power: Li and Cimini, 2001.
  LinkCase link = fading_link(60, 3000);
  link.channel.doppler_hz = 900;
  expect_near(point_of(link, engine()).uncoded_ber, rayleigh_ber(6 / std::pow(std::numbers::pi * 900 / 15e3, 2)), "");
}

TEST(Link, IntervalsHoldTheTruthThoughErrorsComeInFades) {
  LinkCase link = fading_link(4, 200);
  link.signal.prbs = 1;
  link.channel.doppler_hz = 2;
  int held = 0;
  for (link.seed = 0; link.seed < 40; ++link.seed) {
    const Proportion ber = point_of(link, on_this_thread).uncoded_ber;
    held += ber.low < rayleigh_ber(std::pow(10, 0.4)) && rayleigh_ber(std::pow(10, 0.4)) < ber.high ? 1 : 0;
  }
  EXPECT_GE(held, 34);  // Of an expected 38, give or take 1.4.
}

TEST_P(EachBackend, SlowAwgnPointsLieWithinAFifthOfADecibelOfAnotherDecoders) {
  // IT++ 4.3.1, max-log-MAP with extrinsics scaled by 0.75, 8 iterations.
  LinkCase link = load_link_cases("scenarios/link/awgn.toml").at(0);
  for (const auto& [mcs, snr_db] : std::map<int, double>{
           {0, -6.35}, {4, -2.19}, {9, 2.2}, {13, 5.03}, {16, 7.32}, {22, 11.92}, {25, 14.53}, {28, 18.59}}) {
    link.signal.mcs = mcs;
    const int subframes = mcs == 28 ? 300 : 80;
    link.sweep = {{snr_db - 0.2, snr_db + 0.2}, subframes, subframes};
    const LinkResult result = run_link(link, {engine()});
    EXPECT_GT(result.points[0].bler.value, 0.1) << mcs;
    EXPECT_LT(result.points[1].bler.value, 0.1) << mcs;
  }
}

TEST_P(EachBackend, SlowDemodulationRequirementsAreMet) {
  LTEMIMO_NEEDS_REFERENCE_DATA();
  std::vector<LinkCase> cases = load_link_cases(reference_file("lte/performance/link-requirements.csv"));
  ASSERT_EQ(cases.size(), 16);
  for (LinkCase& link : cases) {
    link.sweep.min_subframes = link.sweep.max_subframes = 200;
    EXPECT_GT(point_of(link, engine()).throughput_fraction.value, 0.7) << link.name;
  }
}

TEST_P(EachBackend, EveryModeDeliversAllAtAHighSnrWithRealEstimation) {
  const LinkSignal signals[]{
      {.bandwidth_mhz = 3, .mcs = 20, .control_symbols = 1, .use_subframe_0 = true, .use_subframe_5 = true},
      {.bandwidth_mhz = 15,
       .prbs = 7,
       .first_prb = 33,
       .tx_antennas = 4,
       .transmission_mode = 2,
       .use_subframe_5 = true},
      {.bandwidth_mhz = 5, .tx_antennas = 2, .layers = 2, .mcs = 20, .use_256qam = true, .transmission_mode = 3},
      {.bandwidth_mhz = 3, .tx_antennas = 4, .layers = 3, .transmission_mode = 3, .rho_a_db = -3, .rho_b_db = 0},
      {.bandwidth_mhz = 3, .tx_antennas = 4, .layers = 4, .transport_block_bits = 1001},
      {.direction = Direction::uplink, .bandwidth_mhz = 20, .prbs = 2, .first_prb = 98, .mcs = 22},
      {.direction = Direction::uplink, .bandwidth_mhz = 5, .tx_antennas = 2, .layers = 2, .mcs = 15}};
  for (const LinkSignal& signal : signals) {
    const LinkCase link{
        .signal = signal, .channel = {LinkChannel::eva, 30}, .receiver = {.antennas = 4}, .sweep = {{32}, 1, 20}};
    const LinkPoint point = point_of(link, engine());
    EXPECT_EQ(point.throughput_fraction.value, 1) << &signal - signals;
    EXPECT_GE(point.subframes, 20);
  }
}

TEST_P(EachBackend, EstimationCostsLittleAndFreshPrecodersGain) {
  LinkCase link = fading_link(3, 400);
  link.signal = {.bandwidth_mhz = 3, .tx_antennas = 2, .mcs = 0};
  link.channel = {LinkChannel::etu, 5};
  link.receiver.pmi_prbs = 1;
  const auto ber = [&] { return point_of(link, engine()).uncoded_ber.value; };
  const double known = ber();
  link.receiver.estimation = ChannelEstimation::real;
  const double estimated = ber();
  EXPECT_GT(estimated, 1.05 * known);
  link.sweep.snr_db = {4.5};
  EXPECT_LT(ber(), known);
  // A report that is older than the fading is no better than a single antenna.
  link = fading_link(3, 1500);
  link.signal.tx_antennas = 2;
  link.receiver.pmi_delay_ms = 91;
  link.channel.doppler_hz = 300;
  expect_near(point_of(link, engine()).uncoded_ber, rayleigh_ber(std::pow(10, 0.3)), "a stale report");
  EXPECT_LT(known, 0.6 * rayleigh_ber(std::pow(10, 0.3)));
}

TEST_P(EachBackend, FourPortDiversityHasPilotsOfFullPower) {
  // Two ports send on each element, so its -3 dB leave the CRS as strong as the data.
  LinkCase link = fading_link(0, 200);
  link.signal = {.bandwidth_mhz = 1.4, .tx_antennas = 4, .mcs = 0, .transmission_mode = 2};
  link.receiver.estimation = ChannelEstimation::real;
  const double by_default = point_of(link, engine()).uncoded_ber.value;
  link.signal.rho_a_db = -3;
  EXPECT_NEAR(point_of(link, engine()).uncoded_ber.value, by_default, 1e-3);
  link.signal.rho_a_db = 0;
  EXPECT_GT(point_of(link, engine()).uncoded_ber.value, by_default + 5e-3);
}

TEST_P(EachBackend, AVeryHighSnrDoesNotMakeTheReceiverOverconfident) {
  const LinkCase link{.signal = {.bandwidth_mhz = 5, .tx_antennas = 4, .layers = 2, .mcs = 20, .transmission_mode = 3},
                      .channel = {LinkChannel::etu, 300},
                      .receiver = {.antennas = 2},
                      .sweep = {{30, 60}, 30, 30}};
  const LinkResult result = run_link(link, {engine()});
  EXPECT_GT(result.points[0].throughput_fraction.value, 0.9);
  EXPECT_GE(result.points[1].throughput_fraction.value, result.points[0].throughput_fraction.value);
}

TEST_P(EachBackend, HarqHalvesTheThroughputWhereEachBlockNeedsTwoTransmissions) {
  // A rate of 0.59 in 64QAM is beyond the capacity at 9 dB, and half of it well within.
  LinkCase link{.signal = {.bandwidth_mhz = 3, .mcs = 22}, .harq = {.max_transmissions = 4}, .sweep = {{9}, 60, 60}};
  const LinkResult result = run_link(link, {engine()});
  EXPECT_DOUBLE_EQ(result.max_mbps, 0.8 * 6.968);
  EXPECT_EQ(result.points[0].bler.value, 1);
  EXPECT_EQ(result.points[0].residual_bler.value, 0);
  EXPECT_EQ(result.points[0].throughput_fraction.value, 0.5);
  link.harq.max_transmissions = 1;
  EXPECT_EQ(point_of(link, engine()).residual_bler.value, 1);
}

TEST_P(EachBackend, ALinksResultDoesNotDependOnItsBatches) {
  LinkCase link = fading_link(8, 1);
  link.signal = {.bandwidth_mhz = 1.4, .tx_antennas = 2, .layers = 2, .mcs = 5};
  link.receiver = {.antennas = 2};
  link.harq.max_transmissions = 3;
  link.sweep = {.snr_db = {5}, .min_subframes = 1, .block_errors = 100};
  const auto figures = [&](EngineOptions options) {
    options.backend = GetParam();
    const LinkPoint p = point_of(link, options);
    return std::tuple{p.subframes, p.block_errors, p.uncoded_ber.value, p.throughput_fraction.value};
  };
  const auto first = figures({.threads = 1, .downlink_streams = 1});
  EXPECT_EQ(figures({.threads = 3, .downlink_streams = 3, .launch_mode = LaunchMode::single}), first);
  EXPECT_THAT(std::get<1>(first),
              ::testing::AllOf(::testing::Ge(100), ::testing::Lt(140)));  // An episode has up to 40 blocks.
}

TEST(Link, StopsOnTheWidthOfItsIntervalOrWhenToldTo) {
  LinkCase link = fading_link(0, 1);
  link.sweep = {.snr_db = {-3, 0}, .min_subframes = 100, .block_errors = 1'000'000, .bler_width = 0.1};
  const LinkPoint point = point_of(link, {.backend = Backend::cpu});
  EXPECT_THAT(point.bler.high - point.bler.low, ::testing::AllOf(::testing::Gt(0.08), ::testing::Le(0.1)));

  bool going = true;
  const LinkResult result = run_link(link, {{.backend = Backend::cpu},
                                            false,
                                            [&](const LinkPoint&) { going = false; },
                                            [&](const Progress&) { return going; }});
  EXPECT_TRUE(result.partial);
  EXPECT_EQ(result.points.size(), 1);
}

TEST(Link, AMarginIsTheWayToTheWaterfall) {
  // MCS 9's lies at 2.2 dB, and the search goes in whole decibels.
  LinkCase link =
      load_link_cases("scenarios/link/awgn.toml", {"sweep.max_subframes=16", "required_throughput_pct=50"}).at(0);
  for (const double snr_db : {4.7, -0.3}) {
    link.sweep.snr_db = {snr_db};
    EXPECT_NEAR(run_link(link, {{.backend = Backend::cpu}, true}).margin_db.value(), snr_db - 2.2, 0.1);
  }
}

}  // namespace
}  // namespace ltemimo::testing
