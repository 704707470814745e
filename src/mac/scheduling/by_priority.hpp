#pragma once

#include <ltemimo/scenario.hpp>
#include <ltemimo/scheduler.hpp>

namespace ltemimo {

/// The built-in schedulers that rank users by their rate over a cost: all but round robin. They use nothing but the
/// public interface, and remember nothing, so one serves any number of cells. It has room for `users` candidates.
[[nodiscard]] std::unique_ptr<Scheduler> make_priority_scheduler(const DirectionSettings& settings, Direction direction,
                                                                 int prbs, int users);

}  // namespace ltemimo
