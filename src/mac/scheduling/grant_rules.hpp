#pragma once

// Checks on what schedulers and drivers ask for. Each throws `GrantError`, and allocates nothing unless it does.

#include <ltemimo/network.hpp>
#include <ltemimo/scenario.hpp>
#include <ltemimo/scheduler.hpp>
#include <span>

#include "lte/block_rules.hpp"
#include "lte/carrier.hpp"

namespace ltemimo {

/// Those of a cell that is narrower than its carrier: so many in the middle, from the start of a resource block group.
[[nodiscard]] constexpr PrbSet middle_prbs(const Carrier& carrier, int count) {
  return PrbSet::run((carrier.prbs - count) / 2 / carrier.rbg_prbs * carrier.rbg_prbs, count);
}

/// Among those of an `Opportunity`, which are in the order of their users. Null if it is none.
[[nodiscard]] const Candidate* candidate_of(std::span<const Candidate> candidates, int user);

/// @throws GrantError if they break a rule of `Scheduler::schedule` or of `Allocation`.
void check_allocations(const Opportunity& opportunity, std::span<const Allocation> allocations,
                       const BlockRules& rules);

/// A grant's rank and precoder, for a user that exists. The first two are of its carrier alone.
void check_precoding(const Scenario& scenario, const Network& network, Direction direction, Tti tti,
                     const Grant& grant);

/// One grant of a driver that has its own MAC, in the same way. The result is its bits.
int check_grant(const Scenario& scenario, const Network& network, Direction direction, Tti tti, const Grant& grant);

}  // namespace ltemimo
