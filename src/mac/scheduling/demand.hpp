#pragma once

// How many PRBs a candidate can use, as all built-in schedulers work it out.

#include <cmath>
#include <limits>
#include <ltemimo/scheduler.hpp>

#include "core/lanes.hpp"
#include "lte/block_rules.hpp"
#include "lte/uplink_counts.hpp"

namespace ltemimo {

/// An `Allocation`, as the MAC has it.
struct Portion {
  PrbSet prbs;
  int candidate;  ///< Its index in the `Opportunity`.
  int mcs = -1;   ///< Negative: link adaptation chooses.
};

/// What a user has yet to be given in this TTI, in terms of `bits_per_prb`.
struct Demand {
  static constexpr float endless = std::numeric_limits<float>::infinity();
  static constexpr float headroom = 1.25F;  // The rates are only estimates.

  LTEMIMO_HOST_DEVICE explicit Demand(const Candidate& candidate) {
    if (candidate.queued_bits != endless_bits)
      wanted = headroom * static_cast<float>(candidate.queued_bits) / candidate.yield;
    if (candidate.max_bits != unlimited_bits) allowed = static_cast<float>(candidate.max_bits) / candidate.yield;
  }

  float wanted = endless;   // For its queue.
  float allowed = endless;  // By its category.
};

/// How many of its average PRBs are promised to carry `bits`.
[[nodiscard]] LTEMIMO_HOST_DEVICE float prbs_for(const Candidate& candidate, float bits) {
  const float* each = candidate.bits_per_prb.data();
  const auto prbs = static_cast<int>(candidate.bits_per_prb.size());
  float sum = 0;
  int prb = 0;
  for (; prb + 4 <= prbs; prb += 4) sum += (each[prb] + each[prb + 1]) + (each[prb + 2] + each[prb + 3]);
  for (; prb < prbs; ++prb) sum += each[prb];
  return bits / (sum / static_cast<float>(prbs));
}

/// How many PRBs of `prbs` follow one another from `first` on.
[[nodiscard]] constexpr int run_length(PrbSet prbs, int first) {
  return (PrbSet::run(first, PrbSet::capacity) - prbs).first() - first;
}

/// The most that an uplink user can use, and needs for its queue.
[[nodiscard]] LTEMIMO_HOST_DEVICE int wanted_prbs(const Candidate& candidate) {
  if (candidate.queued_bits == endless_bits) return candidate.useful_prbs;
  const float needed = prbs_for(candidate, Demand{candidate}.wanted);
  // Beyond full power, more PRBs share the same power, and add little.
  if (needed >= static_cast<float>(candidate.full_power_prbs)) return candidate.useful_prbs;
  return std::min(legal_count_from(static_cast<int>(ceilf(needed))), candidate.useful_prbs);
}

/// Of `wanted` PRBs, those that its category lets it fill.
[[nodiscard]] LTEMIMO_HOST_DEVICE int fillable_prbs(const Candidate& candidate, int wanted) {
  if (candidate.max_bits == unlimited_bits) return wanted;
  const float filled = prbs_for(candidate, Demand{candidate}.allowed);
  return filled >= static_cast<float>(std::min(wanted, candidate.full_power_prbs))
             ? wanted
             : std::max(static_cast<int>(roundf(filled)), 1);
}

[[nodiscard]] constexpr PrbSet lowest_group(const Opportunity& opportunity, PrbSet free) {
  return PrbSet::run(free.first() - free.first() % opportunity.rbg_prbs, opportunity.rbg_prbs) & free;
}

/// The lowest of `free`, in whole resource block groups, until the demand is met or one more would pass its limit.
/// A user that `has_none` yet gets one in any case.
[[nodiscard]] LTEMIMO_HOST_DEVICE PrbSet fill_groups(const Opportunity& opportunity, const Candidate& candidate,
                                                     PrbSet free, Demand& demand, bool has_none) {
  if (at_most(demand.wanted, demand.allowed) == Demand::endless) return free;
  PrbSet taken;
  while (!free.empty() && demand.wanted > 0) {
    const PrbSet group = lowest_group(opportunity, free);
    const float bits = candidate.bits_per_prb[group.first()] * static_cast<float>(group.size());
    if (bits > demand.allowed && !(has_none && taken.empty())) break;
    demand.wanted -= bits;
    demand.allowed -= bits;
    taken |= group;
    free -= group;
  }
  return taken;
}

/// Groups that nobody could fill go in turn to the users that stopped short of their category's limit.
LTEMIMO_HOST_DEVICE void top_up(const Opportunity& opportunity, Portion* portions, int count) {
  PrbSet free = opportunity.free;
  for (int i = 0; i < count; ++i) free -= portions[i].prbs;
  for (PrbSet before; free != before;) {
    before = free;
    for (int i = 0; i < count && !free.empty(); ++i) {
      const Candidate& candidate = opportunity.candidates[portions[i].candidate];
      if (candidate.queued_bits < candidate.max_bits || portions[i].prbs.size() >= candidate.useful_prbs) continue;
      const PrbSet group = lowest_group(opportunity, free);
      portions[i].prbs |= group;
      free -= group;
    }
  }
}

}  // namespace ltemimo
