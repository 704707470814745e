#include <algorithm>
#include <vector>

#include "core/pack.hpp"
#include "fading/carrier_channel.hpp"
#include "lte/transport_block.hpp"
#include "mac/link_knowledge.hpp"
#include "mac/scheduling/coordination.hpp"
#include "phy/error_model.hpp"
#include "phy/receiver.hpp"
#include "scenario/link_rules.hpp"

namespace ltemimo {
namespace {

/// Where interference changes with every TTI's grants, one sounding says little of what a grant will meet. Each PRB's
/// own gain is taken from the latest sounding, and the loss to interference is averaged over the band and over
/// soundings.
constexpr float interference_filter_weight = 0.25F;

/// Over one run of PRBs. `values(prb)` gives a whole pack of a padded row.
template <class Values>
float sum_over(PrbSet run, const Values& values) {
  const auto first = static_cast<float>(run.first());
  const int last = run.last();
  Pack sums = 0.0F;
  for (int prb = 0; prb <= last; prb += Lanes<Pack>::count) {
    const Pack prbs = Lanes<Pack>::index() + static_cast<float>(prb);
    sums += select(prbs < first, 0.0F, select(prbs > static_cast<float>(last), 0.0F, values(prb)));
  }
  return lane_sum(sums);
}

class UplinkKnowledge final : public LinkKnowledge {
 public:
  UplinkKnowledge(const DirectionContext& context, const Scenario& scenario, const Network& network, int cell)
      : LinkKnowledge{network.prbs, padded_prbs(make_carrier(scenario.carrier.bandwidth_mhz))},
        context_{context},
        carrier_{make_carrier(scenario.carrier.bandwidth_mhz)},
        data_prbs_{PrbSet::run(scenario.uplink.control_prbs.value() / 2,
                               carrier_.prbs - scenario.uplink.control_prbs.value())},
        sounding_period_ms_{scenario.uplink.sounding_period_ms},
        sounding_phase_{sounding_phase(scenario.uplink, cell)},
        most_bits_{std::min(
            static_cast<float>(block_rules(scenario, Direction::uplink).mcs.back().bits_per_symbol * max_code_rate),
            most_bits_per_prb(scenario, Direction::uplink, carrier_.prbs) /
                static_cast<float>(pusch_elements_per_prb(false)))},
        rx_antennas_{network.cells[cell].rx_antennas},
        codewords_{scenario.users.tx_antennas > 1 ? max_codewords : 1},
        average_interference_{scenario.uplink.average_interference},
        noise_mw_{prb_noise_mw(scenario, network.cells[cell].small).uplink} {
    const int elements = pusch_elements_per_prb(false);
    const BlockFormat lowest = block_format(Direction::uplink, 0, 1, carrier_.prbs, carrier_.prbs * elements);
    lowest_sinr_ = std::exp2(information_.log2_sinr_for(0, required_information(lowest, 0.1)));
  }

  /// It expects as much interference as array gain.
  void admit(int member, const User& user) override {
    members_.insert(members_.begin() + member, {.power = {context_.scenario, user.coupling_loss_db}});
    insert_row(sinr_per_mw_, member, codewords_ * padded_prbs(carrier_));
    insert_link(member);
    std::array<float, max_padded_prbs> flat{};
    flat.fill(static_cast<float>(to_linear(-user.coupling_loss_db) / noise_mw_));
    adopt(member, flat.data());
  }
  void release(int member) override {
    members_.erase(members_.begin() + member);
    erase_row(sinr_per_mw_, member, codewords_ * padded_prbs(carrier_));
    erase_link(member);
  }
  void follow(int member, const User& user) override { members_[member].power.follow(user.coupling_loss_db); }

  [[nodiscard]] PrbSet data_prbs() const override { return data_prbs_; }
  [[nodiscard]] int elements(PrbSet prbs, Tti tti, int /*rank*/) const override {
    const Tti since_due_ms = (tti + sounding_period_ms_ - sounding_phase_) % sounding_period_ms_;
    return prbs.size() * pusch_elements_per_prb(since_due_ms < measuring_gap_ms(context_, tti));
  }
  [[nodiscard]] float prb_power_mw(int member, int prbs) const override { return members_[member].power.prb_mw(prbs); }
  [[nodiscard]] float measured_prb_mw(int member) const override {
    return prb_power_mw(member, divide_up(data_prbs_.size(), static_cast<int>(members_.size())));
  }
  [[nodiscard]] PowerControl* power_control(int member) override { return &members_[member].power; }

  void learn(int member, const JobOutput& output, int measured) override {
    vectorised([&] { take_sounding(member, output, measured); });
  }

  void prefetch_grant(int member, int first_prb) const override {
    const float* sinr_per_mw = &sinr_per_mw_[row(member * codewords_)];
    constexpr int short_run_prbs = 8;
    prefetch_each(members_[member].power, sinr_per_mw[first_prb],
                  sinr_per_mw[std::min(first_prb + short_run_prbs, carrier_.prbs - 1)]);
  }
  void prefetch_measurement(const JobOutput& output, int index) const override {
    for (const float* rows : {output.snr_per_mw, output.sinr_per_mw})
      prefetch_all(std::span{rows + row(index * codewords_), row(codewords_)});
  }

  void complete(std::span<Forecast> forecasts) const override {
    vectorised([&] {
      std::array<float, most_grants_in_turn> factor;
      std::array<float, most_grants_in_turn> sinr;
      for (std::size_t i = 0; i < forecasts.size(); ++i) factor[i] = std::exp2(forecasts[i].offset_log2);
      for (int codeword = 0; codeword < codewords_; ++codeword) {
        for (std::size_t i = 0; i < forecasts.size(); ++i)
          sinr[i] = expected_sinr(forecasts[i].member, *forecasts[i].prbs, codeword, factor[i]);
        // The two halves of `InformationTable::at`, which are quicker in a loop each.
        for (float& each : std::span{sinr}.first(forecasts.size())) each = binary_log(at_least(each, 1e-20F));
        for (std::size_t i = 0; i < forecasts.size(); ++i)
          forecasts[i].information[codeword] = information_.at_log2(sinr[i]);
      }
    });
  }

  /// On N antennas, IRC gives up (1 / N) s / (1 + s) of the SINR for each interfering layer of SINR s, if their
  /// directions are independent: the Sherman-Morrison formula. What they have in common is for the outer loop.
  [[nodiscard]] std::optional<float> paired_offset_log2(int member, int partner, PrbSet prbs) const override {
    if (rank(member) + rank(partner) > rx_antennas_) return {};
    const float lost =
        DespreadSums::of(expected_sinr(partner, prbs, 0, 1)).recovered * static_cast<float>(rank(partner));
    return std::log2(1 - lost / static_cast<float>(rx_antennas_ - rank(member) + 1));
  }

 private:
  struct Member {
    PowerControl power;
    float interference_loss = 1;  // SNR / SINR
  };

  [[nodiscard]] std::size_t row(int member) const { return static_cast<std::size_t>(member) * padded_prbs(carrier_); }

  [[nodiscard]] float expected_sinr(int member, PrbSet prbs, int codeword, float factor) const {
    const int first = prbs.first();
    const int count = prbs.size();
    const float mw = prb_power_mw(member, count) * factor;
    const float* sinr_per_mw = &sinr_per_mw_[row(member * codewords_ + codeword)];
    DespreadSums sums{};
    for (int prb = first; prb < first + count; ++prb) sums += DespreadSums::of(sinr_per_mw[prb] * mw);
    return sums.sinr();
  }

  void take_sounding(int index, const JobOutput& output, int measured) {
    Member& member = members_[index];
    float weight = interference_filter_weight;
    if (codewords_ > 1) {
      const CsiReport& report = output.reports[measured];
      if (report.rank != rank(index)) weight = 1;  // More layers leave fewer antennas to reject interference with.
      link(index).rank = static_cast<std::uint8_t>(report.rank);
      link(index).pmi.fill(static_cast<std::uint8_t>(report.wideband_pmi));
    }
    const float* snr = output.snr_per_mw + row(measured * codewords_);
    const float* sinr = output.sinr_per_mw + row(measured * codewords_);
    if (!average_interference_) return adopt(index, sinr);
    float sum = 0;
    for (int codeword = 0; codeword < codeword_count(rank(index)); ++codeword) {
      sum += sum_over(data_prbs_, [&](int prb) {
        const std::size_t at = row(codeword) + prb;
        return Lanes<Pack>::load(snr + at) / at_least(Lanes<Pack>::load(sinr + at), 1e-30F);
      });
    }
    const float loss = sum / static_cast<float>(data_prbs_.size() * codeword_count(rank(index)));
    member.interference_loss += weight * (at_least(loss, 1) - member.interference_loss);
    adopt(index, snr);
  }

  /// Takes a row for each codeword, before the loss to interference.
  void adopt(int index, const float* rows) {
    Member& member = members_[index];
    const float prb_mw = member.power.prb_mw(1);
    float sum = 0;
    for (int codeword = 0; codeword < codeword_count(rank(index)); ++codeword) {
      float* sinr_per_mw = &sinr_per_mw_[row(index * codewords_ + codeword)];
      for (int prb = 0; prb < carrier_.prbs; prb += Lanes<Pack>::count)
        store(sinr_per_mw + prb, Lanes<Pack>::load(rows + row(codeword) + prb) / member.interference_loss);
      sum += sum_over(carrier_.all(), [&](int prb) { return Lanes<Pack>::load(sinr_per_mw + prb); });

      // Shannon's rate, up to what the highest MCS can carry.
      const auto elements = static_cast<float>(pusch_elements_per_prb(false) * codeword_layers(rank(index), codeword));
      for (int prb = 0; prb < carrier_.prbs; prb += Lanes<Pack>::count) {
        float* total = bits_per_prb(index) + prb;
        const Pack bits = binary_log(Lanes<Pack>::load(sinr_per_mw + prb) * prb_mw + 1.0F);
        store(total, at_most(at_least(bits, 1e-3F), most_bits_) * elements +
                         (codeword == 0 ? 0.0F : Lanes<Pack>::load(total)));
      }
    }
    sum /= static_cast<float>(codeword_count(rank(index)));
    const auto prbs = static_cast<float>(carrier_.prbs);
    const auto whole_prbs = [&](float count) { return static_cast<std::uint8_t>(at_most(at_least(count, 1), prbs)); };
    Link& known = link(index);
    known.full_power_prbs = whole_prbs(member.power.max_mw() / prb_mw);
    known.useful_prbs = std::max(whole_prbs(member.power.max_mw() * sum / prbs / lowest_sinr_), known.full_power_prbs);
  }

  const InformationTable& information_ = information_table();
  const DirectionContext& context_;
  Carrier carrier_;
  PrbSet data_prbs_;
  int sounding_period_ms_;
  int sounding_phase_;
  float most_bits_;  // In one resource element.
  int rx_antennas_;
  int codewords_;
  bool average_interference_;
  double noise_mw_;
  float lowest_sinr_ = 0;  // That MCS 0 needs.
  std::vector<Member> members_;
  std::vector<float> sinr_per_mw_;  // [member][codeword][padded PRB]
};

}  // namespace

std::unique_ptr<LinkKnowledge> make_uplink_knowledge(const DirectionContext& context, const Scenario& scenario,
                                                     const Network& network, int cell) {
  return std::make_unique<UplinkKnowledge>(context, scenario, network, cell);
}

}  // namespace ltemimo
