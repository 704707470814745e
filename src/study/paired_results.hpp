#pragma once

#include "study/plan.hpp"

namespace ltemimo::study {

/// Adds the variants, and warnings about them.
void compare_variants(const Plan& plan, const Records& records, StudyResults& results);

/// Null if the variant lacks it.
[[nodiscard]] const MetricResult* find_result(const VariantResult& variant, const std::string& metric);

}  // namespace ltemimo::study
