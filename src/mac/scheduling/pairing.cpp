#include "mac/scheduling/pairing.hpp"

#include <algorithm>
#include <tuple>

#include "lte/transport_block.hpp"

namespace ltemimo {

Pairing::Pairing(Direction direction, const Carrier& carrier, const McsSelector& selector,
                 const LinkKnowledge& knowledge, double bler_target, int members)
    : direction_{direction},
      carrier_{carrier},
      selector_{&selector},
      knowledge_{&knowledge},
      // A pair holds its PRBs a second time if either of the two fails.
      harq_factor_{static_cast<float>((1 + bler_target) / (2 - (1 - bler_target) * (1 - bler_target)))} {
  offers_.reserve(static_cast<std::size_t>(members) * std::min(members, carrier.prbs));
}

/// The bits that link adaptation would send, over the user's average.
float Pairing::worth(const Bidder& bidder, PrbSet prbs, float offset_log2) const {
  const int rank = knowledge_->rank(bidder.member);
  const CodewordInformation information =
      knowledge_->expected_information(bidder.member, prbs, bidder.offset_log2 + offset_log2);
  float bits = 0;
  for (int codeword = 0; codeword < codeword_count(rank); ++codeword)
    bits += selector_->expected_bits(codeword_layers(rank, codeword), prbs.size(), information[codeword]);
  return std::min(bits, bidder.queued_bits) / bidder.average_bits_per_tti;
}

/// Empty if no grant could hold them. The uplink gives up PRBs to reach a legal count.
PrbSet Pairing::legal_union(PrbSet a, PrbSet b) const {
  const PrbSet both = a | b;
  if (direction_ == Direction::uplink)
    return both.contiguous() ? PrbSet::run(both.first(), legal_uplink_prbs(both.size())) : PrbSet{};
  return both.contiguous() || carrier_.in_whole_groups(both) ? both : PrbSet{};
}

void Pairing::pair(std::span<Bidder> bidders) {
  for (Bidder& bidder : bidders) bidder.worth = bidder.prbs.empty() ? 0 : worth(bidder, bidder.prbs, 0);
  offers_.clear();
  for (int first = 0; first < std::ssize(bidders); ++first) {
    const Bidder& a = bidders[first];
    for (int second = 0; second < std::ssize(bidders) && !a.prbs.empty(); ++second) {
      const Bidder& b = bidders[second];
      if (second <= first && !b.prbs.empty()) continue;
      const PrbSet prbs = legal_union(a.prbs, b.prbs);
      if (prbs.empty()) continue;
      const auto a_offset = knowledge_->paired_offset_log2(a.member, b.member, prbs);
      const auto b_offset = knowledge_->paired_offset_log2(b.member, a.member, prbs);
      if (!a_offset || !b_offset) continue;
      const float together =
          worth(a, prbs, *a_offset + a.paired_offset_log2) + worth(b, prbs, *b_offset + b.paired_offset_log2);
      const float gain = harq_factor_ * together - a.worth - b.worth;
      if (gain > 0) offers_.push_back({gain, first, second, prbs});
    }
  }
  std::ranges::sort(offers_, {}, [](const Offer& offer) { return std::tuple{-offer.gain, offer.first, offer.second}; });
  for (const Offer& offer : offers_) {
    Bidder& a = bidders[offer.first];
    Bidder& b = bidders[offer.second];
    if (a.partner >= 0 || b.partner >= 0) continue;
    a.prbs = b.prbs = offer.prbs;
    a.partner = b.member;
    b.partner = a.member;
  }
}

}  // namespace ltemimo
