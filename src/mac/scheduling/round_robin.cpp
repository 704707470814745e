#include "mac/scheduling/round_robin.hpp"

#include <algorithm>
#include <numbers>

#include "core/lanes.hpp"
#include "mac/scheduling/demand.hpp"

namespace ltemimo {

void RoundRobin::schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations) {
  const auto candidates = opportunity.candidates;
  const auto count = static_cast<int>(candidates.size());
  const int turns = std::min(count, opportunity.max_allocations);
  const bool uplink = opportunity.direction == Direction::uplink;
  const bool all_fit = uplink && count <= std::min(turns, opportunity.free.size());
  if (!all_fit && std::ranges::none_of(candidates, [&](const Candidate& each) { return is_due(each.user); }))
    begin_round(candidates);
  const auto start = std::ranges::lower_bound(candidates, next_user_, {}, &Candidate::user) - candidates.begin();
  PrbSet free = opportunity.free;
  for (int turn = 0; turn < turns && !free.empty(); ++turn) {
    const Candidate& candidate = candidates[(start + turn) % count];
    PrbSet prbs;
    if (uplink) {
      const int share =
          std::min({divide_up(free.size(), turns - turn), run_length(free, free.first()), wanted_prbs(candidate)});
      prbs = PrbSet::run(free.first(), legal_uplink_prbs(share));
    } else {
      Demand demand{candidate};
      prbs = fill_groups(opportunity, candidate, free, demand, true);
    }
    allocations.push_back({candidate.user, prbs});
    free -= prbs;
    if (!all_fit) pass(candidate.user);
  }
  if (!uplink && candidates.front().max_bits != unlimited_bits) top_up(opportunity, allocations);
  if (all_fit) hold_places(opportunity, allocations);
}

void RoundRobin::pass(int user) {
  next_place_ = is_due(user) ? std::pair{place_of(user).first, user + 1} : round_is_over;
  next_user_ = user + 1;
}

/// Rounds of one length would give a user the same subframe of every frame, and some subframes carry less. So each
/// starts elsewhere, by steps of the golden ratio, which come back in no period.
void RoundRobin::begin_round(std::span<const Candidate> candidates) {
  next_user_ = first_user_ = candidates[static_cast<std::size_t>(start_ * static_cast<double>(candidates.size()))].user;
  next_place_ = place_of(first_user_);
  start_ = std::fmod(start_ + std::numbers::phi, 1);
}

/// While all fit, uplink users keep their places for a while. Retransmissions then leave no gaps, and a sounding
/// meets the interferers that the data will. The first shares are the larger ones, and go to the others next.
void RoundRobin::hold_places(const Opportunity& opportunity, std::span<const Allocation> allocations) {
  constexpr int spell_ms = 200;
  const Tti spell = (opportunity.tti + opportunity.cell) / spell_ms;
  if (std::exchange(spell_, spell) == spell) return;
  const auto smaller = std::ranges::find_if(
      allocations, [&](const Allocation& each) { return each.prbs.size() < allocations.front().prbs.size(); });
  next_user_ = smaller == allocations.end() ? allocations.front().user + 1 : smaller->user;
}

}  // namespace ltemimo
