#pragma once

// What counts in a run's results, and how they compare with the scenario's targets.

#include <ltemimo/results.hpp>

#include "core/per_direction.hpp"

namespace ltemimo {

/// As results name them.
inline constexpr const char* shortfall_names[]{"", "weak_signal", "weak_uplink", "interference", "load"};

/// Its perceived throughput, or the mean of a full buffer. Unset if it had nothing to send, or was not there.
[[nodiscard]] std::optional<double> judged_mbps(const Results& results, const UserResult& user, Direction direction);

/// A cell that is off in all the measured TTIs counts in no average.
[[nodiscard]] inline bool stays_off(const CellResult& cell) { return cell.on_fraction == 0; }

[[nodiscard]] TargetShares target_shares(const Results& results);

/// Gives each user its shortfall, and counts them. Cells and users must be whole drops.
void judge_against_targets(Results& results);

}  // namespace ltemimo
