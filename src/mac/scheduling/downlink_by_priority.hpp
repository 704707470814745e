#pragma once

#include "core/carver.hpp"
#include "lte/carrier.hpp"
#include "mac/scheduling/demand.hpp"
#include "mac/scheduling/priority.hpp"

namespace ltemimo {

/// Each subband goes to the user whose rate there is highest against its cost, and what that leaves to the next.
class DownlinkByPriority {
  struct Bidder {
    Demand demand;
    int share;  ///< Negative until it has one.
    bool waits;
    int keys[max_subbands];
  };

 public:
  static constexpr std::size_t bytes_per_user = sizeof(Bidder);

  /// As `Scheduler::schedule`. `shares` has room for every candidate, and the result is their count.
  template <class Team>
  LTEMIMO_HOST_DEVICE static int schedule(const Team& team, Cost cost, const Opportunity& opportunity, Carver room,
                                          Portion* shares) {
    const auto users = static_cast<int>(opportunity.candidates.size());
    auto* bidders = room.take<Bidder>(users);
    team.for_each(users, [&](int i) {
      const Candidate& candidate = opportunity.candidates[i];
      Bidder& bidder = bidders[i];
      bidder.demand = Demand{candidate};
      bidder.share = -1;
      bidder.waits = true;
      const float own_cost = cost(candidate);
      for (int subband = 0, prb = 0; prb < opportunity.prbs; ++subband, prb += opportunity.subband_prbs)
        bidder.keys[subband] = rank_key(candidate.bits_per_prb[prb] / own_cost) + 1;
    });

    int count = 0;
    for (int subband = 0, prb = 0; prb < opportunity.prbs; ++subband, prb += opportunity.subband_prbs) {
      const auto key = [&](int i) {
        return bidders[i].waits && (bidders[i].share >= 0 || count < opportunity.max_allocations)
                   ? bidders[i].keys[subband]
                   : 0;
      };
      for (PrbSet free = PrbSet::run(prb, opportunity.subband_prbs) & opportunity.free; !free.empty();) {
        const int highest = team.most(users, key);
        if (highest == 0) break;
        const int index = team.first(users, [&](int i) { return key(i) == highest; });
        Bidder& winner = bidders[index];
        const bool has_none = winner.share < 0;
        const int share = has_none ? count++ : winner.share;
        Demand demand = winner.demand;
        const PrbSet prbs = fill_groups(opportunity, opportunity.candidates[index], free, demand, has_none);
        free -= prbs;
        team.once([&] {
          winner.demand = demand;
          winner.share = share;
          winner.waits = demand.wanted > 0 && free.empty();
          shares[share] = {has_none ? prbs : shares[share].prbs | prbs, index};
        });
      }
    }
    if (opportunity.candidates.front().max_bits != unlimited_bits)
      team.once([&] { top_up(opportunity, shares, count); });
    return count;
  }
};

}  // namespace ltemimo
