#pragma once

#include <span>
#include <vector>

#include "mac/link_adaptation/csi_store.hpp"

namespace ltemimo {

/// Multi-user MIMO for any scheduler. Two users both take the PRBs that either was given, if that raises the sum of
/// their expected rates over their averages. The pair that gains most goes first.
class Pairing {
 public:
  /// A candidate, and what the scheduler gave it.
  struct Bidder {
    UeSlot slot;
    PrbSet prbs;  ///< May be empty.
    float average_bits_per_tti;
    float offset_log2;         ///< Of its OLLA.
    float paired_offset_log2;  ///< What that adds when it shares PRBs.
    float queued_bits;
    UeSlot partner{};
    float worth = 0;
  };

  struct Offer {
    float gain;
    int first;
    int second;
    PrbSet prbs;
  };

  Pairing(const CellView& cell, const CsiStore& csi) : cell_{cell}, csi_{csi} {}

  /// Sets `prbs` and `partner` of those that pair up. `offers` is scratch.
  void pair(std::span<Bidder> bidders, std::vector<Offer>& offers) const;

 private:
  [[nodiscard]] float worth(const Bidder& bidder, PrbSet prbs, float offset_log2) const;
  [[nodiscard]] PrbSet legal_union(PrbSet a, PrbSet b) const;

  const CellView& cell_;
  const CsiStore& csi_;
};

}  // namespace ltemimo
