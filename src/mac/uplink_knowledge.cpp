#include <algorithm>
#include <vector>

#include "channel/drop.hpp"
#include "core/pack.hpp"
#include "mac/link_knowledge.hpp"
#include "phy/error_model.hpp"
#include "phy/receiver.hpp"

namespace ltemimo {
namespace {

/// Interference changes with every TTI's grants, so one sounding says little of what a grant will meet. Each PRB's own
/// gain is taken from the latest sounding, and the loss to interference is averaged over the band and over soundings.
constexpr float interference_filter_weight = 0.25F;

class UplinkKnowledge final : public LinkKnowledge {
 public:
  UplinkKnowledge(const Scenario& scenario, const Network& network, int cell, std::span<const int> users)
      : carrier_{make_carrier(scenario.carrier.bandwidth_mhz)},
        data_prbs_{PrbSet::run(scenario.uplink.control_prbs.value() / 2,
                               carrier_.prbs - scenario.uplink.control_prbs.value())},
        sounding_period_ms_{scenario.uplink.sounding_period_ms},
        sounding_phase_{sounding_phase(scenario.uplink, cell)},
        top_bits_per_symbol_{block_rules(scenario, Direction::uplink).mcs.back().bits_per_symbol},
        sinr_per_mw_(users.size() * padded_prbs(carrier_)),
        bits_per_prb_(sinr_per_mw_.size()) {
    const int elements = pusch_elements_per_prb(false);
    const BlockFormat lowest = block_format(Direction::uplink, 0, 1, carrier_.prbs, carrier_.prbs * elements);
    lowest_sinr_ = std::exp2(information_.log2_sinr_for(0, required_information(lowest, 0.1)));

    // Until a user's first sounding arrives, its coupling loss stands in, with as much interference as array gain.
    const double noise_mw = prb_noise_mw(scenario).uplink;
    for (const int user : users) {
      const double loss_db = network.users[user].coupling_loss_db;
      members_.push_back({.power = {scenario, loss_db}});
      std::array<float, max_padded_prbs> flat{};
      flat.fill(static_cast<float>(to_linear(-loss_db) / noise_mw));
      adopt(static_cast<int>(members_.size()) - 1, flat.data());
    }
  }

  [[nodiscard]] PrbSet data_prbs() const override { return data_prbs_; }
  [[nodiscard]] int elements(PrbSet prbs, Tti tti) const override {
    return prbs.size() * pusch_elements_per_prb(tti % sounding_period_ms_ == sounding_phase_);
  }
  [[nodiscard]] float prb_power_mw(int member, int prbs) const override { return members_[member].power.prb_mw(prbs); }
  [[nodiscard]] PowerControl* power_control(int member) override { return &members_[member].power; }

  void learn(int member, const JobOutput& output, int index) override {
    const float* snr = output.snr_per_mw + row(index);
    const float* sinr = output.sinr_per_mw + row(index);
    float sum = 0;
    for (int prb = data_prbs_.first(), last = data_prbs_.last(); prb <= last; ++prb)
      sum += snr[prb] / at_least(sinr[prb], 1e-30F);
    float& loss = members_[member].interference_loss;
    loss += interference_filter_weight * (at_least(sum / static_cast<float>(data_prbs_.size()), 1) - loss);
    adopt(member, snr);
  }

  [[nodiscard]] Candidate describe(int member) const override {
    return {.bits_per_prb = std::span{bits_per_prb_}.subspan(row(member), carrier_.prbs),
            .full_power_prbs = members_[member].full_power_prbs,
            .useful_prbs = members_[member].useful_prbs};
  }
  [[nodiscard]] int rank(int /*member*/) const override { return 1; }
  [[nodiscard]] PerSubband pmi(int /*member*/) const override { return {}; }

  [[nodiscard]] PerModulation expected_information(int member, PrbSet prbs, int /*codeword*/,
                                                   float offset_log2) const override {
    const int first = prbs.first();
    const int count = prbs.size();
    const float mw = prb_power_mw(member, count) * std::exp2(offset_log2);
    DespreadSums sums{};
    for (int prb = first; prb < first + count; ++prb) sums += DespreadSums::of(sinr_per_mw_[row(member) + prb] * mw);
    return information_.at(sums.sinr());
  }

 private:
  struct Member {
    PowerControl power;
    float interference_loss = 1;  // SNR / SINR
    int full_power_prbs = 0;
    int useful_prbs = 0;
  };

  [[nodiscard]] std::size_t row(int member) const { return static_cast<std::size_t>(member) * padded_prbs(carrier_); }

  void adopt(int index, const float* snr_per_mw) {
    Member& member = members_[index];
    const float prb_mw = member.power.prb_mw(1);
    float* sinr_per_mw = &sinr_per_mw_[row(index)];
    float sum = 0;
    for (int prb = 0; prb < carrier_.prbs; ++prb) sum += sinr_per_mw[prb] = snr_per_mw[prb] / member.interference_loss;

    // Shannon's rate, up to what the highest modulation can carry.
    const auto most_bits = static_cast<float>(top_bits_per_symbol_ * max_code_rate);
    for (int prb = 0; prb < carrier_.prbs; prb += Lanes<Pack>::count) {
      const Pack bits = binary_log(Lanes<Pack>::load(sinr_per_mw + prb) * prb_mw + 1.0F);
      store(&bits_per_prb_[row(index) + prb],
            at_most(at_least(bits, 1e-3F), most_bits) * static_cast<float>(pusch_elements_per_prb(false)));
    }
    const auto prbs = static_cast<float>(carrier_.prbs);
    const auto whole_prbs = [&](float count) { return static_cast<int>(at_most(at_least(count, 1), prbs)); };
    member.full_power_prbs = whole_prbs(member.power.max_mw() / prb_mw);
    member.useful_prbs =
        std::max(whole_prbs(member.power.max_mw() * sum / prbs / lowest_sinr_), member.full_power_prbs);
  }

  const InformationTable& information_ = information_table();
  Carrier carrier_;
  PrbSet data_prbs_;
  int sounding_period_ms_;
  int sounding_phase_;
  int top_bits_per_symbol_;
  float lowest_sinr_ = 0;  // That MCS 0 needs.
  std::vector<Member> members_;
  std::vector<float> sinr_per_mw_;  // [member][padded PRB], like the next.
  std::vector<float> bits_per_prb_;
};

}  // namespace

std::unique_ptr<LinkKnowledge> make_uplink_knowledge(const Scenario& scenario, const Network& network, int cell,
                                                     std::span<const int> users) {
  return std::make_unique<UplinkKnowledge>(scenario, network, cell, users);
}

}  // namespace ltemimo
