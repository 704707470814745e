// One of the standard's printed correlation matrices. These need no reference data.

#include <complex>

#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST_P(EachBackend, UplinkAntennasCorrelateMoreAtTheCellAtTheMediumLevel) {
  constexpr int users = 600;
  Scenario scenario = flat_link();
  scenario.carrier.bandwidth_mhz = 1.4;
  scenario.channel.fading = Fading::epa;
  scenario.channel.correlation = Correlation::medium;
  scenario.cells.ports = scenario.cells.rx_antennas = scenario.users.antennas = 2;
  scenario.users.tx_antennas = 2;
  scenario.users.count = users;
  scenario.downlink.enabled = false;
  scenario.uplink.control_prbs = 0;
  Phy phy{scenario, {.engine = engine(), .window = 1, .max_captures = users}};
  PhyRequest request;
  for (int user = 0; user < users; ++user) {
    request.uplink.grants.push_back({.user = user, .prbs = PrbSet::run(0, 1)});
    request.uplink.capture.push_back(user);
  }
  const PhyResult result = exchange(phy, request);
  ASSERT_EQ(result.uplink.captures.size(), users);
  // The first row for 2 x 2 in TS 36.104 B.5.2. The downlink has 0.9 at the user.
  for (const auto& [tx, rx, expected] : {std::tuple{0, 1, 0.9}, {1, 0, 0.3}, {1, 1, 0.27}}) {
    double product = 0;
    double power = 0;
    for (const Capture& capture : result.uplink.captures) {
      const double loss = std::pow(10, phy.network().users[capture.grant].coupling_loss_db / 10);
      const std::complex<double> first{capture.prbs[0].channel[0]};
      const std::complex<double> other{capture.prbs[0].channel[2 * rx + tx]};
      product += loss * (other * std::conj(first)).real();
      power += loss * (std::norm(first) + std::norm(other)) / 2;
    }
    // Within 4.5 standard errors.
    EXPECT_NEAR(product / power, expected, 4.5 * (1 - expected * expected) / std::sqrt(2 * users));
  }
}

}  // namespace
}  // namespace ltemimo::testing
