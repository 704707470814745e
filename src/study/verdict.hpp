#pragma once

#include "study/plan.hpp"

namespace ltemimo::study {

/// A sentence on which variant does best, and whether that is more than chance. Empty if there is nothing to say.
[[nodiscard]] std::string verdict_on(const Study& study, const StudyResults& results, const MetricKind& kind);

}  // namespace ltemimo::study
