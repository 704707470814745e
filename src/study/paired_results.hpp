#pragma once

#include "study/plan.hpp"

namespace ltemimo::study {

/// Adds the variants, and warnings about them.
void compare_variants(const Plan& plan, const Records& records, StudyResults& results);

/// The first of the best mean. Null if none has the metric, or that has no better side.
[[nodiscard]] const VariantResult* find_leader(const std::vector<VariantResult>& variants, const MetricKind& kind);

/// Null if the variant lacks it.
[[nodiscard]] const MetricResult* find_result(const VariantResult& variant, const std::string& metric);

}  // namespace ltemimo::study
