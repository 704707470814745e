#include <Eigen/Cholesky>
#include <random>

#include "mac/scheduling/zero_forcing.hpp"
#include "support/fixtures.hpp"

namespace ltemimo::testing {
namespace {

TEST(ZeroForcing, MatchesTheRegularisedInverseInEigen) {
  std::mt19937 random{7};
  std::normal_distribution<double> normal;
  for (const auto& [users, ports] : {std::pair{2, 2}, {2, 4}, {3, 4}, {4, 4}, {4, 8}}) {
    Eigen::MatrixXcd v(ports, users);
    std::array<PrecoderColumn, max_group_users> directions{};
    for (int k = 0; k < users; ++k) {
      for (int port = 0; port < ports; ++port) v(port, k) = {normal(random), normal(random)};
      v.col(k).normalize();
      for (int port = 0; port < ports; ++port)
        directions.at(k).at[port] = {static_cast<float>(v(port, k).real()), static_cast<float>(v(port, k).imag())};
    }
    const auto direction_of = [&](int k) -> const PrecoderColumn& { return directions.at(k); };
    std::array<PrecoderColumn, max_group_users> precoders{};
    ZeroForcing{users, ports, direction_of, [](int k) { return 10.0F * static_cast<float>(k + 1); }}.write_precoders(
        precoders.data());

    const double a = users / (5.0 * (users + 1));
    const Eigen::MatrixXcd gram = v.adjoint() * v + a * Eigen::MatrixXcd::Identity(users, users);
    const Eigen::MatrixXcd w = v * gram.llt().solve(Eigen::MatrixXcd::Identity(users, users));
    for (int k = 0; k < users; ++k) {
      for (int port = 0; port < ports; ++port) {
        const std::complex<double> found{precoders.at(k).at[port].re, precoders.at(k).at[port].im};
        EXPECT_LT(std::abs(found - w(port, k) / w.col(k).norm() / std::sqrt(users)), 1e-4) << users << " " << ports;
      }
    }
  }
}

TEST_P(EachBackend, UplinkSicCancelsOneUserForAnother) {
  Scenario scenario = one_site(Receiver::mmse_sic, 2, 2, 4);
  scenario.run = {.duration_ms = 100, .warmup_ms = 30};
  scenario.downlink.enabled = false;
  scenario.users.tx_antennas = 1;
  scenario.uplink.multi_user = true;
  int cancelled = 0;
  for (const auto& grants : trace(scenario, {.engine = engine()}).uplink) {
    for (const GrantOutcome& sent : grants) {
      if (!sent.blocks[0].after_cancellation) continue;
      ++cancelled;
      EXPECT_TRUE(std::ranges::any_of(grants, [&](const GrantOutcome& other) {
        return other.cell == sent.cell && other.grant.user != sent.grant.user &&
               other.grant.prbs.overlaps(sent.grant.prbs) && other.blocks[0].decoded;
      }));
    }
  }
  EXPECT_GT(cancelled, 0);
}

}  // namespace
}  // namespace ltemimo::testing
