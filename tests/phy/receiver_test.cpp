#include <algorithm>
#include <cmath>
#include <random>
#include <set>

#include "lte/codebook.hpp"
#include "support/fixtures.hpp"
#include "support/oracle.hpp"

namespace ltemimo::testing {
namespace {

using ::testing::Each;

constexpr std::array receivers{Receiver::mrc, Receiver::mmse, Receiver::mmse_irc, Receiver::zf};

const PrecoderSet& precoders(int ports, int rank, Direction direction = Direction::downlink) {
  return codebook(direction == Direction::downlink ? Precoding::closed_loop : Precoding::uplink, ports)
      .of_rank[rank - 1];
}

/// Grants of random PRBs, ranks and precoders for everybody, so that they also collide within a cell.
PhyRequest random_request(const Network& network, std::mt19937& random, int tx_antennas = 1) {
  const auto below = [&](int count) { return static_cast<int>(random() % count); };
  const auto any_pmi = [&](const PrecoderSet& set) {
    return static_cast<std::uint8_t>(set.first_pmi + below(set.groups * set.group_size));
  };
  PhyRequest request;
  for (int user = 0; user < std::ssize(network.users); ++user) {
    const Cell& cell = network.cells[network.users[user].cell];
    Grant grant{.user = user, .prbs = PrbSet::run(below(10), 1 + below(6)), .power_dbm = 15};
    grant.rank = 1 + below(std::min(tx_antennas, cell.rx_antennas));
    grant.pmi.fill(any_pmi(precoders(tx_antennas, grant.rank, Direction::uplink)));
    request.uplink.grants.push_back(grant);
    grant.rank = 1 + below(std::min(cell.ports, network.users[user].antennas));
    for (std::uint8_t& pmi : grant.pmi) pmi = any_pmi(precoders(cell.ports, grant.rank));
    if (user % 3 == 0) grant.prbs = PrbSet::run(0, 2) | PrbSet::run(10, 4);
    request.downlink.grants.push_back(grant);
    request.downlink.capture.push_back(user);
    request.uplink.capture.push_back(user);
  }
  return request;
}

/// What an ill-conditioned G = H^H D^-1 H adds to the relative error. ZF stops at 1e-6 of its trace, in signal and in
/// noise, and takes the matched noise as up to 2^-22 of its own trace too high.
double zero_forcing_tolerance(const Mat& h, const Mat& noise, double sinr) {
  const Mat filter = solve(noise.diagonal().asDiagonal(), h).adjoint();
  const Mat g = filter * h;
  const Mat inverse = solve(g, Mat::Identity(g.rows(), g.rows()));
  return 2e-6 * (g.trace() * inverse.trace()).real() +
         0x1p-22 * Mat{filter * noise * filter.adjoint()}.trace().real() * inverse.squaredNorm() * sinr;
}

void expect_textbook_reception(Receiver receiver, bool downlink, const Grant& grant, const Capture& capture,
                               const Reception& reception) {
  const double prb_mw = std::pow(10, grant.power_dbm.value() / 10) / grant.prbs.size();
  const int first_layers = std::max(grant.rank / 2, 1);
  std::array<std::vector<double>, 2> by_codeword;
  ASSERT_EQ(capture.prbs.size(), grant.prbs.size());
  double tolerance = sinr_tolerance(capture);
  for (const PrbCapture& prb : capture.prbs) {
    const Mat h = std::sqrt(prb_mw) * channel_of(capture, prb) *
                  precoder(capture.tx_antennas, grant.rank, grant.pmi[prb.prb / 4],
                           downlink ? Direction::downlink : Direction::uplink);
    const std::vector<double> expected = textbook_sinrs(receiver, h, covariance_of(capture, prb));
    if (receiver == Receiver::zf) {
      const double slack = zero_forcing_tolerance(h, covariance_of(capture, prb), std::ranges::max(expected));
      tolerance = std::max(tolerance, sinr_tolerance(capture) + slack);
    }
    for (int layer = 0; layer < grant.rank; ++layer) {
      ASSERT_NEAR(prb.sinr_linear[layer], expected[layer], tolerance * expected[layer] + 1e-5);
      by_codeword[layer < first_layers ? 0 : 1].push_back(expected[layer]);
    }
  }
  for (int codeword = 0; codeword < std::min(grant.rank, 2); ++codeword) {
    double mean = 0;
    for (const double sinr : by_codeword[codeword])
      mean += (downlink ? std::log(1 + sinr) : 1 / (1 + sinr)) / static_cast<double>(by_codeword[codeword].size());
    const double expected = (downlink ? std::exp(mean) : 1 / mean) - 1;
    EXPECT_NEAR(std::pow(10, reception.codewords[codeword].sinr_db / 10), expected, tolerance * expected + 1e-5);
  }
}

TEST_P(EachBackend, ReceiversMatchEigenForEveryAntennaCount) {
  std::mt19937 random{5};
  for (const Receiver receiver : receivers) {
    for (int shape = 0; shape < 16; ++shape) {
      SCOPED_TRACE(::testing::Message() << "receiver " << static_cast<int>(receiver) << ", shape " << shape);
      Scenario scenario = one_site(receiver, 1 << shape / 4, 1 << shape % 4, 1 << shape / 4);
      scenario.users.tx_antennas = std::min(scenario.users.antennas, 4);
      Phy phy{scenario, {.engine = engine(), .max_captures = 8}};
      const PhyRequest request = random_request(phy.network(), random, scenario.users.tx_antennas);
      const PhyResult result = exchange(phy, request);
      for (int i = 0; i < 8; ++i) {
        expect_textbook_reception(receiver, true, request.downlink.grants[i], result.downlink.captures[i],
                                  result.downlink.receptions[i]);
        expect_textbook_reception(receiver, false, request.uplink.grants[i], result.uplink.captures[i],
                                  result.uplink.receptions[i]);
      }
    }
  }
}

TEST_P(EachBackend, ACodewordAloneTakesAllThePowerOnItsOwnLayers) {
  Phy phy{one_site(Receiver::mmse_irc, 4, 4, 1), {.engine = engine(), .max_captures = 1}};
  const Grant grant{.prbs = PrbSet::run(0, 1), .rank = 3, .pmi = {7}, .power_dbm = 10, .only_codeword = 1};
  const PhyResult result = exchange(phy, {0, {.grants = {grant}, .capture = {0}}});
  const Capture& capture = result.downlink.captures[0];
  const Mat w = precoder(4, 3, 7).rightCols(2);
  const Mat h = std::sqrt(10) * channel_of(capture, capture.prbs[0]) * w / w.norm();
  const std::vector<double> expected = textbook_sinrs(Receiver::mmse_irc, h, covariance_of(capture, capture.prbs[0]));
  EXPECT_EQ(result.downlink.receptions[0].codewords[0].bits, 0);
  for (int layer = 0; layer < 2; ++layer)
    EXPECT_NEAR(capture.prbs[0].sinr_linear[1 + layer], expected[layer],
                sinr_tolerance(capture) * expected[layer] + 1e-5);
}

/// [PMI]: the Shannon capacity of the PRBs from `first` to `end`.
std::vector<double> capacities(Receiver receiver, const Capture& capture, int rank, int first, int end) {
  const int ports = capture.tx_antennas;
  std::vector<double> bits(precoders(ports, rank).last_pmi() + 1);
  for (int pmi = precoders(ports, rank).first_pmi; pmi < std::ssize(bits); ++pmi) {
    for (int prb = first; prb < end; ++prb) {
      const Mat h = std::sqrt(1000.0 / 15) * channel_of(capture, capture.prbs[prb]) * precoder(ports, rank, pmi);
      for (const double sinr : textbook_sinrs(receiver, h, covariance_of(capture, capture.prbs[prb])))
        bits[pmi] += std::log2(1 + sinr);
    }
  }
  return bits;
}

TEST_P(EachBackend, ReportedPrecodersAreEigensBest) {
  std::array<int, 5> reports_of_rank{};
  for (const Receiver receiver : receivers) {
    for (const auto& [ports, antennas] : {std::pair{2, 2}, {4, 1}, {4, 2}, {4, 4}}) {
      SCOPED_TRACE(::testing::Message() << "receiver " << static_cast<int>(receiver) << ", " << ports << " x "
                                        << antennas);
      Scenario scenario = one_site(receiver, ports, antennas, 1);
      scenario.users.count = 12;
      scenario.users.indoor_fraction = 0;
      scenario.cells.antenna.column_spacing_wavelengths = 10;
      Phy phy{scenario, {.engine = engine(), .max_captures = 1}};
      for (int user = 0; user < 12; ++user) {
        const PhyResult result = exchange(
            phy, {user, {.grants = {{.user = user, .prbs = PrbSet::run(0, 15)}}, .measure = {user}, .capture = {0}}});
        const CsiReport& report = result.csi.at(0);
        ++reports_of_rank.at(report.rank);
        const auto expect_best = [&](int pmi, int first, int end) {
          const std::vector<double> bits = capacities(receiver, result.downlink.captures[0], report.rank, first, end);
          EXPECT_GE(bits.at(pmi), *std::ranges::max_element(bits) * (1 - 1e-3));
        };
        expect_best(report.wideband_pmi, 0, 15);
        for (int subband = 0; subband < 4; ++subband)
          expect_best(report.pmi[subband], 4 * subband, std::min(4 * subband + 4, 15));
      }
    }
  }
  for (int rank = 1; rank <= 4; ++rank) EXPECT_GT(reports_of_rank.at(rank), 0) << "Rank " << rank << " went untested.";
}

TEST_P(EachBackend, EightPortReportsTakeEigensBestGroupOfBeams) {
  std::set<int> ranks;
  for (const int antennas : {2, 4, 8}) {
    Scenario scenario = one_site(Receiver::mmse_irc, 8, antennas, 1);
    scenario.cell = {{.azimuth_deg = 0}};
    scenario.layout.sites = 0;
    scenario.users.count = 5;
    scenario.users.radius_m = 200;
    scenario.users.indoor_fraction = 0.4;
    scenario.cells.antenna.column_spacing_wavelengths = 10;
    Phy phy{scenario, {.engine = engine(), .max_captures = 1}};
    for (int user = 0; user < 5; ++user) {
      const PhyResult result = exchange(
          phy, {user, {.grants = {{.user = user, .prbs = PrbSet::run(0, 15)}}, .measure = {user}, .capture = {0}}});
      const CsiReport& report = result.csi.at(0);
      ranks.insert(report.rank);
      const PrecoderSet& set = precoders(8, report.rank);
      std::vector<double> group_bits(set.groups);
      double reported_bits = 0;
      for (int subband = 0; subband < 4; ++subband) {
        const std::vector<double> bits = capacities(Receiver::mmse_irc, result.downlink.captures[0], report.rank,
                                                    4 * subband, std::min(4 * subband + 4, 15));
        for (int group = 0; group < set.groups; ++group)
          group_bits[group] += std::ranges::max(std::span{bits}.subspan(group * set.group_size, set.group_size));
        reported_bits += bits.at(report.pmi[subband]);
        EXPECT_EQ(report.pmi[subband] / set.group_size, report.wideband_pmi / set.group_size);
      }
      EXPECT_GE(reported_bits, std::ranges::max(group_bits) * (1 - 1e-3));
    }
  }
  EXPECT_LE(*ranks.begin(), 2);
  EXPECT_GT(*ranks.rbegin(), 4);
}

TEST_P(EachBackend, RankRisesWithSnrUpToItsLimit) {
  const auto report = [&](double snr_db, int max_rank, CsiMode mode) {
    Scenario scenario = flat_link_at(snr_db);
    scenario.cells.ports = scenario.users.antennas = 4;
    scenario.downlink.max_rank = max_rank;
    scenario.downlink.csi_mode = mode;
    Phy phy{scenario, {.engine = engine()}};
    return exchange(phy, {0, {.measure = {0}}}).csi.at(0);
  };
  EXPECT_EQ(report(-6, 4, CsiMode::subband).rank, 1);
  EXPECT_EQ(report(35, 4, CsiMode::subband).rank, 4);
  EXPECT_EQ(report(35, 3, CsiMode::wideband).rank, 3);
  EXPECT_THAT(report(35, 4, CsiMode::subband).wideband_cqi, Each(15));
}

TEST_P(EachBackend, CsiModesDecideWhatVariesOverSubbands) {
  for (const CsiMode mode : {CsiMode::wideband, CsiMode::subband_cqi, CsiMode::subband}) {
    Scenario scenario = one_site(Receiver::mmse_irc, 4, 2, 1);
    scenario.carrier.bandwidth_mhz = 20;
    scenario.downlink.csi_mode = mode;
    Phy phy{scenario, {.engine = engine()}};
    bool pmi_varies = false;
    bool cqi_varies = false;
    for (const CsiReport& report : exchange(phy, {0, {.measure = {0, 1, 2, 3, 4, 5, 6, 7}}}).csi) {
      pmi_varies = pmi_varies || std::ranges::count(report.pmi, report.wideband_pmi) < max_subbands;
      cqi_varies = cqi_varies || std::ranges::count(report.cqi[0], report.wideband_cqi[0]) < max_subbands;
    }
    EXPECT_EQ(pmi_varies, mode == CsiMode::subband);
    EXPECT_EQ(cqi_varies, mode != CsiMode::wideband);
  }
}

TEST_P(EachBackend, CqiStartsAtZeroNeverFallsAndStepsWhereViennasDoes) {
  // One user for each 0.25 dB from 50 dB down to -40 dB and beyond.
  Scenario scenario = flat_link_at(45);
  scenario.user.clear();
  for (int step = 0; step < 400; ++step) scenario.user.push_back({.x_m = 150 * std::pow(10, step * 0.25 / 40)});
  Phy phy{scenario, {.engine = engine()}};
  PhyRequest request;
  for (int user = 399; user >= 0; --user) request.downlink.measure.push_back(user);
  const std::vector<CsiReport>& reports = exchange(phy, request).csi;
  const auto snr_db = [&](const CsiReport& report) { return phy.network().users[report.user].geometry_db; };
  ASSERT_LT(snr_db(reports.front()), -40);
  ASSERT_GT(snr_db(reports.back()), 50);
  EXPECT_EQ(reports.front().wideband_cqi[0], 0);
  EXPECT_EQ(reports.back().wideband_cqi[0], 15);
  EXPECT_TRUE(std::ranges::is_sorted(reports, {}, [](const CsiReport& report) { return report.wideband_cqi[0]; }));

  LTEMIMO_NEEDS_REFERENCE_DATA();
  for (const Row& row : reference_table("lte/performance/awgn_snr10_cqi_vienna.csv")) {
    const auto first = std::ranges::find_if(
        reports, [&](const CsiReport& report) { return report.wideband_cqi[0] == row.whole("cqi"); });
    ASSERT_NE(first, reports.end());
    EXPECT_NEAR(snr_db(*first), row.real("snr10_db"), 0.95) << "half a step, at CQI " << row.at("cqi");
  }
}

TEST_P(EachBackend, SoundingMatchesEigen) {
  for (const Receiver receiver : receivers) {
    Phy phy{one_site(receiver, 2, 2, 4), {.engine = engine(), .max_captures = 1}};
    const std::vector<User>& users = phy.network().users;
    const auto other = static_cast<int>(
        std::ranges::find_if(users, [&](const User& user) { return user.cell != users[0].cell; }) - users.begin());
    const PhyResult result = exchange(
        phy,
        {.uplink = {.grants = {{.user = 0, .prbs = PrbSet::run(0, 15)}, {.user = other, .prbs = PrbSet::run(4, 5)}},
                    .measure = {0},
                    .capture = {0}}});
    for (const PrbCapture& prb : result.uplink.captures[0].prbs) {
      const Mat h = channel_of(result.uplink.captures[0], prb);
      EXPECT_NEAR(db(result.soundings[0].snr_per_mw[0][prb.prb]), db(h.squaredNorm()), 0.001);
      EXPECT_NEAR(db(result.soundings[0].sinr_per_mw[0][prb.prb]),
                  db(textbook_sinrs(receiver, h, covariance_of(result.uplink.captures[0], prb))[0]), 0.01);
    }
  }
}

TEST_P(EachBackend, DistantLinksInterfereOnExactlyThePrbsThatTheyUse) {
  // Free space between isotropic antennas: the other cell and its user are three times as far as one's own.
  Scenario scenario = flat_link();
  scenario.cell = {{.height_m = 10}, {.x_m = 200, .height_m = 10}};
  scenario.user = {{.x_m = 50, .height_m = 10}, {.x_m = 150, .height_m = 10}};
  const double sir_db = 22 * std::log10(3);
  const DirectionRequest request{.grants = {{.user = 0, .prbs = PrbSet::run(0, 2), .power_dbm = 23},
                                            {.user = 1, .prbs = PrbSet::run(1, 2), .power_dbm = 23}},
                                 .capture = {0}};
  // With many users, though silent ones, a GPU multiplies through cuBLAS.
  for (const auto& [links, users] : {std::pair{1, 2}, {2, 2}, {1, 600}}) {
    scenario.channel.explicit_links = links;
    scenario.user.resize(users, {.y_m = 80, .height_m = 10});
    Phy phy{scenario, {.engine = engine(), .max_captures = 1}};
    const PhyResult result = exchange(phy, {0, request, request});
    EXPECT_NEAR(db(result.downlink.captures[0].prbs[1].sinr_linear[0]), sir_db, 0.01);
    EXPECT_NEAR(db(result.uplink.captures[0].prbs[1].sinr_linear[0]), sir_db, 0.01);
    EXPECT_NEAR(db(result.downlink.captures[0].prbs[0].sinr_linear[0]),
                sir_db + 23 - db(2) - (46 - db(50) + db(8.0 / 168)), 0.01);
    EXPECT_EQ(result.uplink.captures[0].prbs[0].covariance[0], 1.0F);
  }
}

TEST_P(EachBackend, ThousandsOfSilentUsersChangeNothing) {
  Scenario scenario = one_site(Receiver::mmse_irc, 2, 2, 1);
  Phy few{scenario, {.engine = engine()}};
  scenario.users.count = 4200;  // Their interference is shared out by users, and no longer by tiles.
  Phy many{scenario, {.engine = engine()}};
  std::mt19937 random{8};
  const DirectionRequest request{.grants = random_request(few.network(), random).downlink.grants, .measure = {1, 6}};
  const PhyResult expected = exchange(few, {0, request});
  const PhyResult result = exchange(many, {0, request});
  for (int i = 0; i < 8; ++i) {
    EXPECT_NEAR(result.downlink.receptions[i].codewords[0].sinr_db,
                expected.downlink.receptions[i].codewords[0].sinr_db, 1e-3);
  }
  for (int i = 0; i < 2; ++i) {
    EXPECT_EQ(std::tie(result.csi[i].rank, result.csi[i].pmi, result.csi[i].cqi),
              std::tie(expected.csi[i].rank, expected.csi[i].pmi, expected.csi[i].cqi));
  }
}

TEST(Backends, AgreeJobByJob) {
  LTEMIMO_NEEDS_GPU();
  Phy cpu{small_network(), {.engine = {.backend = Backend::cpu}, .max_captures = 50}};
  Phy gpu{small_network(), {.engine = {.backend = Backend::cuda}, .max_captures = 50}};
  std::mt19937 random{6};
  for (Tti tti = 0; tti < 25; ++tti) {
    PhyRequest request = random_request(cpu.network(), random);
    request.tti = tti;
    const PhyResult expected = exchange(cpu, request);
    const PhyResult result = exchange(gpu, request);
    for (std::size_t i = 0; i < expected.downlink.receptions.size(); ++i) {
      for (int codeword = 0; codeword < max_codewords; ++codeword) {
        EXPECT_NEAR(result.downlink.receptions[i].codewords[codeword].information,
                    expected.downlink.receptions[i].codewords[codeword].information,
                    sinr_tolerance(expected.downlink.captures[i]));
      }
      EXPECT_NEAR(result.uplink.receptions[i].codewords[0].sinr_db, expected.uplink.receptions[i].codewords[0].sinr_db,
                  2 * db(1 + sinr_tolerance(expected.uplink.captures[i])));
    }
  }
}

}  // namespace
}  // namespace ltemimo::testing
