#pragma once

#include <ltemimo/scenario.hpp>
#include <ltemimo/scheduler.hpp>

namespace ltemimo {

/// A built-in scheduler for a cell that starts with `users` users. It uses nothing but the public interface.
[[nodiscard]] std::unique_ptr<Scheduler> make_scheduler(const DirectionSettings& settings, Direction direction,
                                                        int prbs, int users);

/// How many of its average PRBs are promised to carry `bits`.
[[nodiscard]] float prbs_for(const Candidate& candidate, float bits);

}  // namespace ltemimo
