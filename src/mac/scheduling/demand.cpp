#include "mac/scheduling/demand.hpp"

#include <algorithm>
#include <numeric>

namespace ltemimo {
namespace {

PrbSet lowest_group(const Opportunity& opportunity, PrbSet free) {
  return PrbSet::run(free.first() - free.first() % opportunity.rbg_prbs, opportunity.rbg_prbs) & free;
}

}  // namespace

float prbs_for(const Candidate& candidate, float bits) {
  const std::span<const float> each = candidate.bits_per_prb;
  return bits / (std::reduce(each.begin(), each.end()) / static_cast<float>(each.size()));
}

int run_length(PrbSet prbs, int first) { return (PrbSet::run(first, PrbSet::capacity) - prbs).first() - first; }

int wanted_prbs(const Candidate& candidate) {
  if (candidate.queued_bits == endless_bits) return candidate.useful_prbs;
  const float needed = prbs_for(candidate, Demand{candidate}.wanted);
  // Beyond full power, more PRBs share the same power, and add little.
  if (needed >= static_cast<float>(candidate.full_power_prbs)) return candidate.useful_prbs;
  auto count = static_cast<int>(std::ceil(needed));
  while (legal_uplink_prbs(count) != count) ++count;
  return std::min(count, candidate.useful_prbs);
}

int fillable_prbs(const Candidate& candidate, int wanted) {
  if (candidate.max_bits == unlimited_bits) return wanted;
  const float filled = prbs_for(candidate, Demand{candidate}.allowed);
  return filled >= static_cast<float>(std::min(wanted, candidate.full_power_prbs))
             ? wanted
             : std::max(static_cast<int>(std::lround(filled)), 1);
}

PrbSet fill_groups(const Opportunity& opportunity, const Candidate& candidate, PrbSet free, Demand& demand,
                   bool has_none) {
  if (std::min(demand.wanted, demand.allowed) == HUGE_VALF) return free;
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

void top_up(const Opportunity& opportunity, std::span<Allocation> allocations) {
  PrbSet free = opportunity.free;
  for (const Allocation& allocation : allocations) free -= allocation.prbs;
  for (PrbSet before; free != before;) {
    before = free;
    for (Allocation& allocation : allocations) {
      const Candidate& candidate =
          *std::ranges::lower_bound(opportunity.candidates, allocation.user, {}, &Candidate::user);
      if (free.empty() || candidate.queued_bits < candidate.max_bits || allocation.prbs.size() >= candidate.useful_prbs)
        continue;
      const PrbSet group = lowest_group(opportunity, free);
      allocation.prbs |= group;
      free -= group;
    }
  }
}

}  // namespace ltemimo
