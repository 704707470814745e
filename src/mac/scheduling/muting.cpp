#include "mac/scheduling/muting.hpp"

#include <algorithm>

#include "lte/mcs.hpp"

namespace ltemimo {
namespace {

/// Many times the age of a report. Muting that changed from TTI to TTI would leave false peaks in the reports of
/// everybody who hears the cell, and their schedulers would pick just those.
constexpr int hold_ms = 100;

}  // namespace

Muting::Muting(const CarrierChannel& drop, int longest_lag_ms, float most_bits_per_prb)
    : channel_{drop},
      depth_{longest_lag_ms + 1},
      most_bits_per_prb_{most_bits_per_prb},
      silent_(std::size_t{1} * drop.size.cells * depth_),
      decisions_(drop.size.cells),
      at_report_(drop.size.users),
      bits_(std::size_t{1} * drop.size.users * drop.size.carrier.prbs) {}

/// Shannon's formula turns the reported rate into an SINR and back.
float Muting::bits(const Candidate& candidate, int prb, bool rival_silent) const {
  const float reported = candidate.bits_per_prb[prb];
  if (rival_silent == at_report_[candidate.user].contains(prb)) return reported;
  const float relief = channel_.rivals[candidate.user].relief;
  const auto elements = static_cast<float>(pdsch_elements_per_prb(2, 3) * candidate.rank);
  const float sinr = std::expm1(reported / elements * std::numbers::ln2_v<float>);
  const float efficiency = std::log1p(rival_silent ? sinr * relief : sinr / relief) / std::numbers::ln2_v<float>;
  const float most = std::min(elements * static_cast<float>(cqi_table.back().efficiency()),
                              most_bits_per_prb_ * static_cast<float>(candidate.rank));
  return std::min(elements * efficiency, std::max(reported, most));
}

/// The cell whose silence on `prb` is worth most, if that of any is.
int Muting::best_to_silence(std::span<const Contender> site, int prb) const {
  const auto worth_without = [&](int silent) {
    float sum = 0;
    for (const Contender& each : site) {
      if (each.cell == silent) continue;
      float best = 0;
      for (const Candidate& candidate : each.candidates) {
        const bool relieved = silent != nobody && channel_.rivals[candidate.user].cell == silent;
        best = std::max(best, bits(candidate, prb, relieved) / candidate.average_bits_per_tti);
      }
      sum += best;
    }
    return sum;
  };
  int chosen = nobody;
  float best = worth_without(nobody);
  for (const Contender& each : site) {
    if (each.candidates.empty()) continue;
    const float worth = worth_without(each.cell);
    if (worth > best) chosen = each.cell;
    best = std::max(best, worth);
  }
  return chosen;
}

void Muting::decide(Tti tti, std::span<const Contender> site) {
  const Carrier& carrier = channel_.size.carrier;
  const auto helps_anybody = [&](int silent) {
    return std::ranges::any_of(site, [&](const Contender& each) {
      return std::ranges::any_of(
          each.candidates, [&](const Candidate& candidate) { return channel_.rivals[candidate.user].cell == silent; });
    });
  };
  for (const Contender& each : site) silent_[at(each.cell, tti)] = {};
  for (int subband = 0; subband < carrier.subbands(); ++subband) {
    const PrbSet prbs = carrier.subband(subband);
    // Subbands take turns, so that the averages answer one decision before the next.
    Decision& held = decisions_[site.front().cell][subband];
    if (const Tti turn = (tti + hold_ms * subband / carrier.subbands()) / hold_ms; turn != held.turn)
      held = {turn, best_to_silence(site, prbs.first())};
    if (held.cell == nobody || !helps_anybody(held.cell)) continue;
    PrbSet& free = *std::ranges::find(site, held.cell, &Contender::cell)->free;
    silent_[at(held.cell, tti)] |= prbs & free;
    free -= prbs;
  }
  for (const Contender& each : site) {
    for (Candidate& candidate : each.candidates) {
      const int rival = channel_.rivals[candidate.user].cell;
      if (rival < 0) continue;
      const std::span row = std::span{bits_}.subspan(std::size_t{1} * candidate.user * carrier.prbs, carrier.prbs);
      for (int prb = 0; prb < carrier.prbs; ++prb)
        row[prb] = prb % carrier.subband_prbs == 0 ? bits(candidate, prb, silent_[at(rival, tti)].contains(prb))
                                                   : row[prb - 1];
      candidate.bits_per_prb = row;
    }
  }
}

void Muting::note_report(int user, Tti tti) {
  const int rival = channel_.rivals[user].cell;
  at_report_[user] = rival < 0 ? PrbSet{} : silent_[at(rival, tti)];
}

float Muting::offset_log2(int user, PrbSet prbs, Tti tti) const {
  const Rival& rival = channel_.rivals[user];
  if (rival.cell < 0) return 0;
  const int gained = (prbs & silent_[at(rival.cell, tti)]).size() - (prbs & at_report_[user]).size();
  return std::log2(rival.relief) * static_cast<float>(gained) / static_cast<float>(prbs.size());
}

}  // namespace ltemimo
