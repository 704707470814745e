// A driver with its own MAC. Each cell gives its whole downlink to one user after another, with the rank and the
// precoders that the user last reported, and the library computes SINR and CSI, four TTIs at a time.

#include <algorithm>
#include <cstdio>
#include <ltemimo/ltemimo.hpp>

namespace {

constexpr ltemimo::Tti ttis = 100;
constexpr int csi_period_ms = 5;

class SimpleMac {
 public:
  explicit SimpleMac(const ltemimo::Network& network)
      : prbs_{network.prbs}, users_of_cell_(network.cells.size()), csi_(network.users.size()) {
    for (int user = 0; user < std::ssize(network.users); ++user)
      users_of_cell_[network.users[user].cell].push_back(user);
  }

  [[nodiscard]] ltemimo::PhyRequest request(ltemimo::Tti tti) const {
    ltemimo::PhyRequest request{.tti = tti};
    for (const std::vector<int>& users : users_of_cell_) {
      if (users.empty()) continue;
      const int user = users[tti % std::ssize(users)];
      const ltemimo::CsiReport& csi = csi_[user];
      request.downlink.grants.push_back(
          {.user = user,
           .prbs = ltemimo::PrbSet::run(0, prbs_),
           .rank = csi.rank,
           .pmi = csi.pmi,
           .mcs = {cautious_mcs(csi.wideband_cqi[0]), cautious_mcs(csi.wideband_cqi[1])}});
    }
    for (int user = static_cast<int>(tti % csi_period_ms); user < std::ssize(csi_); user += csi_period_ms)
      request.downlink.measure.push_back(user);
    return request;
  }

  void take(const ltemimo::PhyResult& result) {
    for (const ltemimo::CsiReport& report : result.csi) csi_[report.user] = report;
    for (const ltemimo::Reception& reception : result.downlink.receptions) {
      for (const ltemimo::CodewordReception& codeword : reception.codewords)
        expected_bits_ += codeword.bits * (1 - codeword.error_probability);
    }
  }

  [[nodiscard]] double mean_cell_mbps() const {
    return expected_bits_ / ttis / 1e3 / static_cast<double>(users_of_cell_.size());
  }

 private:
  static int cautious_mcs(int cqi) { return std::max(2 * cqi - 6, 0); }

  int prbs_;
  std::vector<std::vector<int>> users_of_cell_;
  std::vector<ltemimo::CsiReport> csi_;
  double expected_bits_ = 0;
};

}  // namespace

int main() try {
  ltemimo::Scenario scenario;
  scenario.users.count = 100;
  scenario.uplink.enabled = false;

  const ltemimo::PhyOptions options{.window = 4};
  ltemimo::Phy phy{scenario, options};
  SimpleMac mac{phy.network()};
  for (ltemimo::Tti tti = 0; tti < ttis; ++tti) {
    if (phy.pending() == options.window) mac.take(phy.collect());
    phy.submit(mac.request(tti));
  }
  while (phy.pending() > 0) mac.take(phy.collect());

  std::printf("The mean cell carries %.1f Mbit/s. A job takes %.0f us.\n", mac.mean_cell_mbps(),
              phy.timing().downlink.overall.total.p50_us);
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
