#pragma once

#include <span>
#include <vector>

#include "lte/carrier.hpp"
#include "mac/link_adaptation/mcs_selector.hpp"
#include "mac/link_knowledge.hpp"

namespace ltemimo {

/// Multi-user MIMO for any scheduler. Two users both take the PRBs that either was given, if that raises the sum of
/// their expected rates over their averages. The pair that gains most goes first.
class Pairing {
 public:
  /// A candidate, and what the scheduler gave it.
  struct Bidder {
    int member;
    PrbSet prbs;  ///< May be empty.
    float average_bits_per_tti;
    float offset_log2;         ///< Of its outer loop.
    float paired_offset_log2;  ///< What that adds when it shares PRBs.
    float queued_bits;
    int partner = -1;  ///< A member, once it has one.
    float worth = 0;
  };

  Pairing(Direction direction, const Carrier& carrier, const McsSelector& selector, const LinkKnowledge& knowledge,
          double bler_target, int members);

  /// Sets `prbs` and `partner` of those that pair up.
  void pair(std::span<Bidder> bidders);

 private:
  struct Offer {
    float gain;
    int first;
    int second;
    PrbSet prbs;
  };

  [[nodiscard]] float worth(const Bidder& bidder, PrbSet prbs, float offset_log2) const;
  [[nodiscard]] PrbSet legal_union(PrbSet a, PrbSet b) const;

  Direction direction_;
  Carrier carrier_;
  const McsSelector* selector_;
  const LinkKnowledge* knowledge_;
  float harq_factor_;
  std::vector<Offer> offers_;
};

}  // namespace ltemimo
