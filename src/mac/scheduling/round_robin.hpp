#pragma once

#include <ltemimo/scheduler.hpp>
#include <utility>

namespace ltemimo {

/// Users take turns: at the whole band in the downlink, and at equal shares of it in the uplink, where their power is
/// limited. What one does not need goes to the next. It is plain data, and part of a cell's state.
class RoundRobin {
 public:
  /// As `Scheduler::schedule`.
  void schedule(const Opportunity& opportunity, std::vector<Allocation>& allocations);

 private:
  /// A round goes up from its first user, and on from the lowest.
  [[nodiscard]] std::pair<bool, int> place_of(int user) const { return {user < first_user_, user}; }
  [[nodiscard]] bool is_due(int user) const { return place_of(user) >= next_place_; }
  void pass(int user);
  void begin_round(std::span<const Candidate> candidates);
  void hold_places(const Opportunity& opportunity, std::span<const Allocation> allocations);

  static constexpr std::pair round_is_over{true, std::numeric_limits<int>::max()};
  int first_user_ = 0;
  int next_user_ = 0;
  std::pair<bool, int> next_place_ = round_is_over;
  double start_ = 0;  // Of the next round, as a fraction of the candidates.
  Tti spell_ = 0;
};

}  // namespace ltemimo
