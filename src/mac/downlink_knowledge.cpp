#include <algorithm>
#include <vector>

#include "core/units.hpp"
#include "lte/transport_block.hpp"
#include "mac/link_knowledge.hpp"
#include "phy/error_model.hpp"

namespace ltemimo {
namespace {

/// [CQI]: log2 of the SINR halfway to the next CQI's threshold. The two ends are as wide as their neighbours.
const std::array<float, max_cqi + 1>& cqi_log2_sinr() {
  static const auto middles = [] {
    std::array<float, max_cqi + 2> edges{};
    for (int cqi = 1; cqi <= max_cqi; ++cqi) {
      edges[cqi] =
          information_table().log2_sinr_for(modulation_index(cqi_table[cqi].bits_per_symbol), cqi_thresholds()[cqi]);
    }
    edges[0] = 2 * edges[1] - edges[2];
    edges[max_cqi + 1] = 2 * edges[max_cqi] - edges[max_cqi - 1];
    std::array<float, max_cqi + 1> made{};
    for (int cqi = 0; cqi <= max_cqi; ++cqi) made[cqi] = (edges[cqi] + edges[cqi + 1]) / 2;
    return made;
  }();
  return middles;
}

/// A user that is out of range is still served, since HARQ can get a block through.
float served_efficiency(int cqi) {
  return static_cast<float>(cqi == 0 ? cqi_table[1].efficiency() / 2 : cqi_table[cqi].efficiency());
}

class DownlinkKnowledge final : public LinkKnowledge {
 public:
  DownlinkKnowledge(const Scenario& scenario, const Network& network, int cell, std::span<const int> users)
      : carrier_{make_carrier(scenario.carrier.bandwidth_mhz)},
        ports_{network.cells[cell].ports},
        control_symbols_{scenario.downlink.control_symbols.value()},
        prb_mw_{static_cast<float>(to_linear(network.cells[cell].power_dbm) / carrier_.prbs)},
        reports_(users.size()),
        bits_per_prb_(users.size() * carrier_.prbs) {
    // Until a user's first report arrives, its geometry stands in.
    for (int member = 0; member < std::ssize(users); ++member) {
      const double log2_sinr = std::log2(to_linear(network.users[users[member]].geometry_db));
      const auto reached = std::ranges::upper_bound(cqi_log2_sinr(), log2_sinr) - cqi_log2_sinr().begin();
      CsiReport guess;
      guess.cqi[0].fill(static_cast<std::uint8_t>(std::max<std::ptrdiff_t>(reached - 1, 0)));
      adopt(member, guess);
    }
  }

  [[nodiscard]] PrbSet data_prbs() const override { return carrier_.all(); }
  [[nodiscard]] int elements(PrbSet prbs, Tti tti) const override {
    return pdsch_elements(carrier_, prbs, tti, ports_, control_symbols_);
  }
  [[nodiscard]] float prb_power_mw(int /*member*/, int /*prbs*/) const override { return prb_mw_; }

  void learn(int member, const JobOutput& output, int index) override { adopt(member, output.reports[index]); }

  [[nodiscard]] Candidate describe(int member) const override {
    return {.bits_per_prb = std::span{bits_per_prb_}.subspan(row(member), carrier_.prbs),
            .full_power_prbs = carrier_.prbs,
            .useful_prbs = carrier_.prbs};
  }
  [[nodiscard]] int rank(int member) const override { return reports_[member].rank; }
  [[nodiscard]] PerSubband pmi(int member) const override { return reports_[member].pmi; }

  [[nodiscard]] PerModulation expected_information(int member, PrbSet prbs, int codeword,
                                                   float offset_log2) const override {
    const float prb_weight = 1 / static_cast<float>(prbs.size());
    PerModulation mean{};
    while (!prbs.empty()) {
      const int subband = prbs.first() / carrier_.subband_prbs;
      const PrbSet part = prbs & carrier_.subband(subband);
      mean.add(information_.at_log2(log2_sinr_[reports_[member].cqi[codeword][subband]] + offset_log2),
               prb_weight * static_cast<float>(part.size()));
      prbs -= part;
    }
    return mean;
  }

 private:
  [[nodiscard]] std::size_t row(int member) const { return static_cast<std::size_t>(member) * carrier_.prbs; }

  void adopt(int member, const CsiReport& report) {
    reports_[member] = report;
    const auto elements = static_cast<float>(pdsch_elements_per_prb(ports_, control_symbols_));
    for (int subband = 0, prb = 0; prb < carrier_.prbs; ++subband, prb += carrier_.subband_prbs) {
      float efficiency = 0;
      for (int codeword = 0; codeword < codeword_count(report.rank); ++codeword) {
        efficiency += static_cast<float>(codeword_layers(report.rank, codeword)) *
                      served_efficiency(report.cqi[codeword][subband]);
      }
      std::fill_n(&bits_per_prb_[row(member) + prb], std::min(carrier_.subband_prbs, carrier_.prbs - prb),
                  efficiency * elements);
    }
  }

  const InformationTable& information_ = information_table();
  const std::array<float, max_cqi + 1>& log2_sinr_ = cqi_log2_sinr();
  Carrier carrier_;
  int ports_;
  int control_symbols_;
  float prb_mw_;
  std::vector<CsiReport> reports_;   // [member]
  std::vector<float> bits_per_prb_;  // [member][PRB]
};

}  // namespace

std::unique_ptr<LinkKnowledge> make_downlink_knowledge(const Scenario& scenario, const Network& network, int cell,
                                                       std::span<const int> users) {
  return std::make_unique<DownlinkKnowledge>(scenario, network, cell, users);
}

}  // namespace ltemimo
