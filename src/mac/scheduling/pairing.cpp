#include "mac/scheduling/pairing.hpp"

#include <algorithm>
#include <tuple>

#include "lte/transport_block.hpp"

namespace ltemimo {

/// The bits that link adaptation would send, over the user's average.
float Pairing::worth(const Bidder& bidder, PrbSet prbs, float offset_log2) const {
  const int rank = csi_.rank(bidder.slot);
  const CodewordInformation information =
      csi_.expected_information(bidder.slot, prbs, bidder.offset_log2 + offset_log2);
  float bits = 0;
  for (int codeword = 0; codeword < codeword_count(rank); ++codeword)
    bits +=
        cell_.carrier.mcs_selector.expected_bits(codeword_layers(rank, codeword), prbs.size(), information[codeword]);
  return std::min(bits, bidder.queued_bits) / bidder.average_bits_per_tti;
}

/// Empty if no grant could hold them. The uplink gives up PRBs to reach a legal count.
PrbSet Pairing::legal_union(PrbSet a, PrbSet b) const {
  const PrbSet both = a | b;
  if (!cell_.mac.downlink())
    return both.contiguous() ? PrbSet::run(both.first(), legal_uplink_prbs(both.size())) : PrbSet{};
  return both.contiguous() || cell_.carrier.carrier.in_whole_groups(both) ? both : PrbSet{};
}

void Pairing::pair(std::span<Bidder> bidders, std::vector<Offer>& offers) const {
  // A pair holds its PRBs a second time if either of the two fails.
  const double target = cell_.mac.settings.bler_target;
  const auto harq_factor = static_cast<float>((1 + target) / (2 - (1 - target) * (1 - target)));
  for (Bidder& bidder : bidders) bidder.worth = bidder.prbs.empty() ? 0 : worth(bidder, bidder.prbs, 0);
  offers.clear();
  for (int first = 0; first < std::ssize(bidders); ++first) {
    const Bidder& a = bidders[first];
    for (int second = 0; second < std::ssize(bidders) && !a.prbs.empty(); ++second) {
      const Bidder& b = bidders[second];
      if (second <= first && !b.prbs.empty()) continue;
      const PrbSet prbs = legal_union(a.prbs, b.prbs);
      if (prbs.empty()) continue;
      const auto a_offset = csi_.paired_offset_log2(a.slot, b.slot, prbs);
      const auto b_offset = csi_.paired_offset_log2(b.slot, a.slot, prbs);
      if (!a_offset || !b_offset) continue;
      const float together =
          worth(a, prbs, *a_offset + a.paired_offset_log2) + worth(b, prbs, *b_offset + b.paired_offset_log2);
      const float gain = harq_factor * together - a.worth - b.worth;
      if (gain > 0) offers.push_back({gain, first, second, prbs});
    }
  }
  std::ranges::sort(offers, {}, [](const Offer& offer) { return std::tuple{-offer.gain, offer.first, offer.second}; });
  for (const Offer& offer : offers) {
    Bidder& a = bidders[offer.first];
    Bidder& b = bidders[offer.second];
    if (a.partner.exists() || b.partner.exists()) continue;
    a.prbs = b.prbs = offer.prbs;
    a.partner = b.slot;
    b.partner = a.slot;
  }
}

}  // namespace ltemimo
