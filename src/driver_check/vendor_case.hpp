#pragma once

#include "driver_check/diagnosis.hpp"

namespace ltemimo::driver_check {

/// A whole .cu file, with its build line. Empty for a watched program.
[[nodiscard]] std::string reproducer_source(const Symptom& symptom);

/// Markdown. `baseline` may be null.
[[nodiscard]] std::string vendor_report(const StreamReport& report, const Symptom& symptom, const Recording& recording,
                                        const Recording* baseline);

}  // namespace ltemimo::driver_check
