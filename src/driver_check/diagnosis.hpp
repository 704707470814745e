#pragma once

#include "driver_check/comparison.hpp"
#include "driver_check/health.hpp"

namespace ltemimo::driver_check {

enum class Reproducer { streams, card, calls, none };

/// What a reproducer runs, and what it looks for besides hangs, errors and wrong results.
struct Symptom {
  std::optional<Case> where = Case{};  ///< Only for `Reproducer::streams`.
  std::string figure{};                ///< Its key, a call's row, "interleaving" for `interleaving_cost`, or empty.
  bool more_is_worse = true;
  double limit = 0;
  Reproducer reproducer = where ? Reproducer::streams : Reproducer::card;
};

struct Diagnosis {
  StreamCause cause = StreamCause::other;
  std::string sentence;
  Symptom symptom;
};

[[nodiscard]] Diagnosis diagnose(const Fault& fault);

/// Nothing if there is no breach, and no case or control has regressed. The breaches are proven, and `comparison` is
/// null without a baseline.
[[nodiscard]] std::optional<Diagnosis> diagnose(const Recording& recording, const std::vector<Breach>& breaches,
                                                const Comparison* comparison);

}  // namespace ltemimo::driver_check
