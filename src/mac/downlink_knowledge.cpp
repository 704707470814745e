#include <algorithm>
#include <vector>

#include "core/pack.hpp"
#include "core/units.hpp"
#include "lte/transport_block.hpp"
#include "mac/link_knowledge.hpp"
#include "phy/error_model.hpp"
#include "scenario/link_rules.hpp"

namespace ltemimo {
namespace {

/// [CQI]: log2 of the SINR halfway to the next CQI's threshold. The two ends are as wide as their neighbours.
using CqiSinrs = std::array<float, max_cqi + 1>;

CqiSinrs cqi_log2_sinr(const CqiTable& table) {
  const auto thresholds = cqi_thresholds(table);
  std::array<float, max_cqi + 2> edges{};
  for (int cqi = 1; cqi <= max_cqi; ++cqi)
    edges[cqi] = information_table().log2_sinr_for(modulation_index(table[cqi].bits_per_symbol), thresholds[cqi]);
  edges[0] = 2 * edges[1] - edges[2];
  edges[max_cqi + 1] = 2 * edges[max_cqi] - edges[max_cqi - 1];
  CqiSinrs middles{};
  for (int cqi = 0; cqi <= max_cqi; ++cqi) middles[cqi] = (edges[cqi] + edges[cqi + 1]) / 2;
  return middles;
}

const CqiSinrs& cqi_log2_sinr(bool use_256qam) {
  static const std::array both{cqi_log2_sinr(cqi_table), cqi_log2_sinr(cqi_table_256qam)};
  return both[use_256qam ? 1 : 0];
}

/// A carrier's subbands, looked up instead of worked out.
struct Subbands {
  std::array<std::uint8_t, max_prbs> of_prb{};
  std::array<PrbSet, max_subbands> prbs{};

  explicit Subbands(const Carrier& carrier) {
    for (int prb = 0; prb < carrier.prbs; ++prb) of_prb[prb] = static_cast<std::uint8_t>(prb / carrier.subband_prbs);
    for (int subband = 0; subband < carrier.subbands(); ++subband) prbs[subband] = carrier.subband(subband);
  }
};

class DownlinkKnowledge final : public LinkKnowledge {
 public:
  DownlinkKnowledge(const DirectionContext& context, const Scenario& scenario, const Network& network, int cell)
      : LinkKnowledge{network.prbs, network.prbs},
        log2_sinr_{cqi_log2_sinr(scenario.downlink.use_256qam)},
        codebook_{codebook_of(scenario, Direction::downlink, network.cells[cell].ports)},
        carrier_{make_carrier(scenario.carrier.bandwidth_mhz)},
        subbands_{carrier_},
        overhead_{downlink_overhead(scenario, network.cells[cell].ports)},
        frame_{context.frame},
        cell_{network.cells[cell]} {
    const CqiTable& table = cqi_table_of(scenario, Direction::downlink);
    const double most = most_bits_per_prb(scenario, Direction::downlink, carrier_.prbs) /
                        static_cast<float>(overhead_.elements_per_prb(1));
    // A user in coverage that reports CQI 0 is in a fade, and HARQ can get a block through that.
    for (int cqi = 0; cqi <= max_cqi; ++cqi)
      served_efficiency_[cqi] =
          static_cast<float>(std::min(cqi == 0 ? table[1].efficiency() / 2 : table[cqi].efficiency(), most));
  }

  void admit(int member, const User& user) override {
    cqis_.emplace(cqis_.begin() + member);
    insert_link(member);
    follow(member, user);
    const double log2_sinr = std::log2(to_linear(user.geometry_db));
    const auto reached = std::ranges::upper_bound(log2_sinr_, log2_sinr) - log2_sinr_.begin();
    CsiReport guess;
    guess.cqi[0].fill(static_cast<std::uint8_t>(std::max<std::ptrdiff_t>(reached - 1, 0)));
    adopt(member, guess);
  }
  void release(int member) override {
    cqis_.erase(cqis_.begin() + member);
    erase_link(member);
  }
  void follow(int /*member*/, const User& /*user*/) override {
    prb_mw_ = static_cast<float>(to_linear(cell_.power_dbm) / carrier_.prbs);
  }

  [[nodiscard]] PrbSet data_prbs() const override { return carrier_.all(); }
  [[nodiscard]] int elements(PrbSet prbs, Tti tti, int rank) const override {
    return frame_.downlink_elements(overhead_, carrier_, prbs, tti, rank);
  }
  [[nodiscard]] float prb_power_mw(int /*member*/, int /*prbs*/) const override { return prb_mw_; }
  [[nodiscard]] float measured_prb_mw(int /*member*/) const override { return prb_mw_; }

  void learn(int member, const JobOutput& output, int index) override { adopt(member, output.reports[index]); }

  void prefetch_grant(int member, int /*first_prb*/) const override { prefetch(cqis_[member]); }
  void prefetch_measurement(const JobOutput& output, int index) const override {
    prefetch_all(std::span{output.reports + index, 1});
  }

  void complete(std::span<Forecast> forecasts) const override {
    vectorised([&] {
      for (Forecast& forecast : forecasts) {
        const int codewords = codeword_count(rank(forecast.member));
        CodewordInformation mean{};
        for_each_subband(*forecast.prbs, [&](int subband, float share) {
          for (int codeword = 0; codeword < codewords; ++codeword) {
            const float reported = log2_sinr_[cqis_[forecast.member][codeword][subband]];
            mean[codeword].add(information_.at_log2(reported + forecast.offset_log2), share);
          }
        });
        forecast.information = mean;
      }
    });
  }

  /// Each gets half of the power. A layer whose channel lies along its own precoder also hears the partner's, which
  /// leaves s / 2 / (1 + leak s / 2) of a reported SINR s. What the PMI's coarseness lets through is for the outer
  /// loop.
  [[nodiscard]] std::optional<float> paired_offset_log2(int member, int partner, PrbSet prbs) const override {
    constexpr int most_layers = 2;  // That mode 9 gives each user of a pair.
    if (std::max(rank(member), rank(partner)) > most_layers || rank(member) + rank(partner) > overhead_.csi_rs_ports)
      return {};
    float offset = 0;
    for_each_subband(prbs, [&](int subband, float share) {
      const float sinr = std::exp2(log2_sinr_[cqis_[member][0][subband]]);
      offset -= share * std::log2(2 + leak(member, partner, subband) * sinr);
    });
    return offset;
  }

 private:
  /// Calls `use(subband, share)` with each subband's share of `prbs`.
  template <class Use>
  void for_each_subband(PrbSet prbs, const Use& use) const {
    const float prb_weight = 1 / static_cast<float>(prbs.size());
    while (!prbs.empty()) {
      const int subband = subbands_.of_prb[prbs.first()];
      const PrbSet part = prbs & subbands_.prbs[subband];
      use(subband, prb_weight * static_cast<float>(part.size()));
      prbs -= part;
    }
  }

  /// rank x |W^H V|^2: what precoder V sends along one layer of W, over what W itself does.
  [[nodiscard]] float leak(int member, int partner, int subband) const {
    const int own_rank = rank(member);
    const PrecoderColumn* w = &columns_[codebook_.column(own_rank, pmi(member)[subband])];
    const PrecoderColumn* v = &columns_[codebook_.column(rank(partner), pmi(partner)[subband])];
    float sum = 0;
    for (int i = 0; i < own_rank * rank(partner); ++i) {
      sum += abs_squared(dot<max_ports>([&](int port) { return conj(w[i % own_rank].at[port]); },
                                        [&](int port) { return v[i / own_rank].at[port]; }));
    }
    return sum * static_cast<float>(own_rank);
  }

  void adopt(int member, const CsiReport& report) {
    const auto all_prbs = static_cast<std::uint8_t>(carrier_.prbs);
    link(member) = {report.pmi, static_cast<std::uint8_t>(report.rank), all_prbs, all_prbs};
    cqis_[member] = report.cqi;
    const auto elements = static_cast<float>(overhead_.elements_per_prb(report.rank));
    for (int subband = 0, prb = 0; prb < carrier_.prbs; ++subband, prb += carrier_.subband_prbs) {
      float efficiency = 0;
      for (int codeword = 0; codeword < codeword_count(report.rank); ++codeword) {
        efficiency += static_cast<float>(codeword_layers(report.rank, codeword)) *
                      served_efficiency_[report.cqi[codeword][subband]];
      }
      // A fixed length is the quicker to fill, and the next subband overwrites what is too much.
      constexpr int widest_prbs = 8;
      float* from = bits_per_prb(member) + prb;
      if (prb + widest_prbs <= carrier_.prbs) {
        std::fill_n(from, widest_prbs, efficiency * elements);
      } else {
        std::fill_n(from, carrier_.prbs - prb, efficiency * elements);
      }
    }
  }

  const InformationTable& information_ = information_table();
  std::span<const PrecoderColumn> columns_ = precoder_columns();
  const CqiSinrs& log2_sinr_;
  const Codebook& codebook_;
  Carrier carrier_;
  Subbands subbands_;
  DownlinkOverhead overhead_;
  const Frame& frame_;
  const Cell& cell_;
  float prb_mw_ = 0;
  std::vector<std::array<PerSubband, max_codewords>> cqis_;  // [member]
  std::array<float, max_cqi + 1> served_efficiency_{};
};

}  // namespace

std::unique_ptr<LinkKnowledge> make_downlink_knowledge(const DirectionContext& context, const Scenario& scenario,
                                                       const Network& network, int cell) {
  return std::make_unique<DownlinkKnowledge>(context, scenario, network, cell);
}

}  // namespace ltemimo
