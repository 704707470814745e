#pragma once

#include "study/plan.hpp"

namespace ltemimo::study {

/// sweep.csv and report.html. @throws Error
void write_study(const Plan& plan, const Records& records, const StudyResults& results,
                 const std::filesystem::path& directory);

}  // namespace ltemimo::study
