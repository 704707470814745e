#pragma once

// Whether a run's packets overload its cells, and whether it was long enough to tell.

#include <ltemimo/results.hpp>

namespace ltemimo {

/// `files` is how many packets came at random.
[[nodiscard]] std::vector<std::string> traffic_verdict(const Results& results, Direction direction, std::int64_t files);

}  // namespace ltemimo
