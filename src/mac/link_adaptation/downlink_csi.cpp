// What a `CsiStore` makes of CSI reports.

#include <algorithm>

#include "core/pack.hpp"
#include "lte/transport_block.hpp"
#include "mac/link_adaptation/csi_store.hpp"

namespace ltemimo {
namespace {

/// Calls `use(subband, share)` with each subband's share of `prbs`.
template <class Use>
void for_each_subband(const CarrierParams& carrier, PrbSet prbs, const Use& use) {
  const float prb_weight = 1 / static_cast<float>(prbs.size());
  while (!prbs.empty()) {
    const int subband = carrier.subband_of[prbs.first()];
    const PrbSet part = prbs & carrier.subbands[subband];
    use(subband, prb_weight * static_cast<float>(part.size()));
    prbs -= part;
  }
}

}  // namespace

void CsiStore::guess_report(UeSlot slot, Decibel geometry) const {
  const auto& levels = cell_.carrier.cqi_log2_sinr;
  const auto reached = std::ranges::upper_bound(levels, std::log2(geometry.linear())) - levels.begin();
  CsiReport guess;
  guess.cqi[0].fill(static_cast<std::uint8_t>(std::max<std::ptrdiff_t>(reached - 1, 0)));
  adopt_report(slot, guess);
}

void CsiStore::adopt_report(UeSlot slot, const CsiReport& report) const {
  const Carrier& carrier = cell_.carrier.carrier;
  const auto all_prbs = static_cast<std::uint8_t>(carrier.prbs);
  csi_.ues[slot] = {report.pmi, static_cast<std::uint8_t>(report.rank), all_prbs, all_prbs};
  csi_.cqi[slot] = report.cqi;
  const auto elements = static_cast<float>(cell_.params.overhead.elements_per_prb(report.rank));
  float* bits_per_prb = csi_.bits_per_prb[slot].data();
  for (int subband = 0, prb = 0; prb < carrier.prbs; ++subband, prb += carrier.subband_prbs) {
    float efficiency = 0;
    for (int codeword = 0; codeword < codeword_count(report.rank); ++codeword) {
      efficiency += static_cast<float>(codeword_layers(report.rank, codeword)) *
                    cell_.params.served_efficiency[report.cqi[codeword][subband]];
    }
    // A fixed length is the quicker to fill, and the next subband overwrites what is too much.
    constexpr int widest_prbs = 8;
    if (prb + widest_prbs <= carrier.prbs) {
      std::fill_n(bits_per_prb + prb, widest_prbs, efficiency * elements);
    } else {
      std::fill_n(bits_per_prb + prb, carrier.prbs - prb, efficiency * elements);
    }
  }
}

void CsiStore::forecast_from_reports(std::span<Forecast> forecasts) const {
  const InformationTable& information = information_table();
  const CarrierParams& carrier = cell_.carrier;
  vectorised([&] {
    for (Forecast& forecast : forecasts) {
      const int codewords = codeword_count(rank(*forecast.slot));
      const auto& cqi = csi_.cqi[*forecast.slot];
      CodewordInformation mean{};
      for_each_subband(carrier, *forecast.prbs, [&](int subband, float share) {
        for (int codeword = 0; codeword < codewords; ++codeword)
          mean[codeword].add(information.at_log2(carrier.cqi_log2_sinr[cqi[codeword][subband]] + forecast.offset_log2),
                             share);
      });
      forecast.information = mean;
    }
  });
}

/// Each gets half of the power. A layer whose channel lies along its own precoder also hears the partner's, which
/// leaves s / 2 / (1 + leak s / 2) of a reported SINR s. What the PMI's coarseness lets through is for the OLLA.
std::optional<float> CsiStore::paired_by_reports(UeSlot slot, UeSlot partner, PrbSet prbs) const {
  constexpr int most_layers = 2;  // That mode 9 gives each user of a pair.
  if (std::max(rank(slot), rank(partner)) > most_layers ||
      rank(slot) + rank(partner) > cell_.params.overhead.csi_rs_ports)
    return {};
  float offset = 0;
  for_each_subband(cell_.carrier, prbs, [&](int subband, float share) {
    const float sinr = std::exp2(cell_.carrier.cqi_log2_sinr[csi_.cqi[slot][0][subband]]);
    offset -= share * std::log2(2 + leak(slot, partner, subband) * sinr);
  });
  return offset;
}

/// rank x |W^H V|^2: what precoder V sends along one layer of W, over what W itself does.
float CsiStore::leak(UeSlot slot, UeSlot partner, int subband) const {
  const int own_rank = rank(slot);
  const std::span<const PrecoderColumn> columns = precoder_columns();
  const PrecoderColumn* w = &columns[cell_.params.codebook->column(own_rank, pmi(slot)[subband])];
  const PrecoderColumn* v = &columns[cell_.params.codebook->column(rank(partner), pmi(partner)[subband])];
  float sum = 0;
  for (int i = 0; i < own_rank * rank(partner); ++i) {
    sum += abs_squared(dot<max_ports>([&](int port) { return conj(w[i % own_rank].at[port]); },
                                      [&](int port) { return v[i / own_rank].at[port]; }));
  }
  return sum * static_cast<float>(own_rank);
}

}  // namespace ltemimo
