#pragma once

// What the figures beside the matrix show: single calls, the cold start, the CPU and memory, and a watched program.

#include "driver_check/diagnosis.hpp"

namespace ltemimo::driver_check {

struct FailedCall {
  std::string row;
  std::string error;

  [[nodiscard]] std::string text() const;
};

/// Those that never failed in the baseline, which made them.
[[nodiscard]] std::vector<FailedCall> newly_failed_calls(const Recording& baseline, const Recording& recording);

[[nodiscard]] Diagnosis diagnose(const std::vector<FailedCall>& failures);

/// Of the regressions that are no case's and no control's. Nothing if there is none.
[[nodiscard]] std::optional<Diagnosis> diagnose_calls(const Comparison& comparison);

/// How a watched program's own calls and kernels differ in number or size, the largest difference first.
[[nodiscard]] std::vector<std::string> program_changes(const Recording& baseline, const Recording& recording);

/// There must be a regression. It says whether the driver, the kernels or the program's own calls have changed.
[[nodiscard]] Diagnosis diagnose_program(const Recording& baseline, const Recording& recording,
                                         const Comparison& comparison);

}  // namespace ltemimo::driver_check
