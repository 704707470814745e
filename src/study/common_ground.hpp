#pragma once

#include <ltemimo/study.hpp>

namespace ltemimo::study {

/// [variant]: its scenario with the baseline's users, demand and default tilts, so that it differs only in what the
/// study changes. One that is another network altogether keeps its own, and gains a warning.
[[nodiscard]] std::vector<Scenario> on_common_ground(const Study& study);

}  // namespace ltemimo::study
