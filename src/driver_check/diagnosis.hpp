#pragma once

#include "driver_check/comparison.hpp"
#include "driver_check/health.hpp"

namespace ltemimo::driver_check {

/// What a reproducer runs, and what it looks for besides hangs, errors and wrong results.
struct Symptom {
  std::optional<Case> where = Case{};  ///< A control has none.
  std::string figure{};                ///< Its key, "interleaving" for `interleaving_cost`, or empty.
  bool more_is_worse = true;
  double limit = 0;
};

struct Diagnosis {
  StreamCause cause = StreamCause::other;
  std::string sentence;
  Symptom symptom;
};

[[nodiscard]] Diagnosis diagnose(const Fault& fault);

/// There must be a breach or a regression. The breaches are proven, and `comparison` is null without a baseline.
[[nodiscard]] Diagnosis diagnose(const Recording& recording, const std::vector<Breach>& breaches,
                                 const Comparison* comparison);

}  // namespace ltemimo::driver_check
