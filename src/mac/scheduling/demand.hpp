#pragma once

// How many PRBs a candidate can use, as all built-in schedulers work it out.

#include <cmath>
#include <ltemimo/scheduler.hpp>

#include "lte/block_rules.hpp"

namespace ltemimo {

/// What a user has yet to be given in this TTI, in terms of `bits_per_prb`.
struct Demand {
  explicit Demand(const Candidate& candidate)
      : wanted{candidate.queued_bits == endless_bits
                   ? HUGE_VALF
                   : headroom * static_cast<float>(candidate.queued_bits) / candidate.yield},
        allowed{candidate.max_bits == unlimited_bits ? HUGE_VALF
                                                     : static_cast<float>(candidate.max_bits) / candidate.yield} {}

  static constexpr float headroom = 1.25F;  // The rates are only estimates.
  float wanted;                             // For its queue.
  float allowed;                            // By its category.
};

/// How many of its average PRBs are promised to carry `bits`.
[[nodiscard]] float prbs_for(const Candidate& candidate, float bits);

/// How many PRBs of `prbs` follow one another from `first` on.
[[nodiscard]] int run_length(PrbSet prbs, int first);

/// The most that an uplink user can use, and needs for its queue.
[[nodiscard]] int wanted_prbs(const Candidate& candidate);

/// Of `wanted` PRBs, those that its category lets it fill.
[[nodiscard]] int fillable_prbs(const Candidate& candidate, int wanted);

/// The lowest of `free`, in whole resource block groups, until the demand is met or one more would pass its limit.
/// A user that `has_none` yet gets one in any case.
[[nodiscard]] PrbSet fill_groups(const Opportunity& opportunity, const Candidate& candidate, PrbSet free,
                                 Demand& demand, bool has_none);

/// Groups that nobody could fill go in turn to the users that stopped short of their category's limit.
void top_up(const Opportunity& opportunity, std::span<Allocation> allocations);

}  // namespace ltemimo
