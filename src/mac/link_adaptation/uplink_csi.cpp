// What a `CsiStore` makes of soundings (SRS).

#include <algorithm>

#include "core/pack.hpp"
#include "lte/transport_block.hpp"
#include "mac/link_adaptation/csi_store.hpp"
#include "phy/receiver.hpp"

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

}  // namespace

/// It expects as much interference as array gain.
void CsiStore::guess_srs(UeSlot slot, Decibel coupling_loss) const {
  csi_.interference_loss[slot] = 1;
  std::array<float, max_padded_prbs> flat{};
  flat.fill(static_cast<float>(to_linear(-coupling_loss.db) / cell_.params.noise_mw));
  adopt_srs(slot, flat.data());
}

void CsiStore::learn_srs(UeSlot slot, const JobOutput& output, int index) const {
  vectorised([&] {
    float weight = interference_filter_weight;
    if (srs_codewords() > 1) {
      const CsiReport& report = output.reports[index];
      if (report.rank != rank(slot)) weight = 1;  // More layers leave fewer antennas to reject interference with.
      csi_.ues[slot].rank = static_cast<std::uint8_t>(report.rank);
      csi_.ues[slot].pmi.fill(static_cast<std::uint8_t>(report.wideband_pmi));
    }
    const float* snr = output.snr_per_mw + row(index * srs_codewords());
    const float* sinr = output.sinr_per_mw + row(index * srs_codewords());
    const bool averages = cell_.mac.scenario.uplink.average_interference;
    if (averages) {
      const PrbSet data_prbs = cell_.carrier.data_prbs;
      float sum = 0;
      for (int codeword = 0; codeword < codeword_count(rank(slot)); ++codeword) {
        sum += sum_over(data_prbs, [&](int prb) {
          const std::size_t at = row(codeword) + prb;
          return Lanes<Pack>::load(snr + at) / at_least(Lanes<Pack>::load(sinr + at), 1e-30F);
        });
      }
      const float loss = sum / static_cast<float>(data_prbs.size() * codeword_count(rank(slot)));
      csi_.interference_loss[slot] += weight * (at_least(loss, 1) - csi_.interference_loss[slot]);
    }
    adopt_srs(slot, averages ? snr : sinr);
  });
}

/// Takes a row for each codeword, before the loss to interference.
void CsiStore::adopt_srs(UeSlot slot, const float* rows) const {
  const CarrierParams& params = cell_.carrier;
  const int prbs = params.carrier.prbs;
  const PowerControl& power = cell_.state.power_control[slot];
  const float prb_mw = power.prb_mw(1);
  const float loss = csi_.interference_loss[slot];
  float* bits_per_prb = csi_.bits_per_prb[slot].data();
  float sum = 0;
  for (int codeword = 0; codeword < codeword_count(rank(slot)); ++codeword) {
    float* sinr_per_mw = &csi_.sinr_per_mw[slot][row(codeword)];
    for (int prb = 0; prb < prbs; prb += Lanes<Pack>::count)
      store(sinr_per_mw + prb, Lanes<Pack>::load(rows + row(codeword) + prb) / loss);
    sum += sum_over(params.carrier.all(), [&](int prb) { return Lanes<Pack>::load(sinr_per_mw + prb); });

    // Shannon's rate, up to what the highest MCS can carry.
    const auto elements = static_cast<float>(pusch_elements_per_prb(false) * codeword_layers(rank(slot), codeword));
    for (int prb = 0; prb < prbs; prb += Lanes<Pack>::count) {
      float* total = bits_per_prb + prb;
      const Pack bits = binary_log(Lanes<Pack>::load(sinr_per_mw + prb) * prb_mw + 1.0F);
      store(total, at_most(at_least(bits, 1e-3F), params.most_bits_per_element) * elements +
                       (codeword == 0 ? 0.0F : Lanes<Pack>::load(total)));
    }
  }
  sum /= static_cast<float>(codeword_count(rank(slot)));
  const auto all = static_cast<float>(prbs);
  const auto whole_prbs = [&](float count) { return static_cast<std::uint8_t>(at_most(at_least(count, 1), all)); };
  UeCsi& ue = csi_.ues[slot];
  ue.full_power_prbs = whole_prbs(power.max_mw() / prb_mw);
  ue.useful_prbs = std::max(whole_prbs(power.max_mw() * sum / all / params.lowest_sinr), ue.full_power_prbs);
}

float CsiStore::expected_sinr(UeSlot slot, PrbSet prbs, int codeword, float factor) const {
  const int first = prbs.first();
  const int count = prbs.size();
  const float mw = cell_.state.power_control[slot].prb_mw(count) * factor;
  const float* sinr_per_mw = &csi_.sinr_per_mw[slot][row(codeword)];
  DespreadSums sums{};
  for (int prb = first; prb < first + count; ++prb) sums += DespreadSums::of(sinr_per_mw[prb] * mw);
  return sums.sinr();
}

void CsiStore::forecast_from_srs(std::span<Forecast> forecasts) const {
  const InformationTable& information = information_table();
  vectorised([&] {
    std::array<float, most_forecasts> factor;
    std::array<float, most_forecasts> sinr;
    for (std::size_t i = 0; i < forecasts.size(); ++i) factor[i] = std::exp2(forecasts[i].offset_log2);
    for (int codeword = 0; codeword < srs_codewords(); ++codeword) {
      for (std::size_t i = 0; i < forecasts.size(); ++i)
        sinr[i] = expected_sinr(*forecasts[i].slot, *forecasts[i].prbs, codeword, factor[i]);
      // The two halves of `InformationTable::at`, which are quicker in a loop each.
      for (float& each : std::span{sinr}.first(forecasts.size())) each = binary_log(at_least(each, 1e-20F));
      for (std::size_t i = 0; i < forecasts.size(); ++i)
        forecasts[i].information[codeword] = information.at_log2(sinr[i]);
    }
  });
}

/// On N antennas, IRC gives up (1 / N) s / (1 + s) of the SINR for each interfering layer of SINR s, if their
/// directions are independent: the Sherman-Morrison formula. What they have in common is for the OLLA.
std::optional<float> CsiStore::paired_by_srs(UeSlot slot, UeSlot partner, PrbSet prbs) const {
  const int antennas = cell_.params.rx_antennas;
  if (rank(slot) + rank(partner) > antennas) return {};
  const float lost = DespreadSums::of(expected_sinr(partner, prbs, 0, 1)).recovered * static_cast<float>(rank(partner));
  return std::log2(1 - lost / static_cast<float>(antennas - rank(slot) + 1));
}

}  // namespace ltemimo
