#pragma once

#include <ltemimo/results.hpp>

#include "calibration/plan.hpp"

namespace ltemimo::calibration {

/// Fills the variant's rows that are distributions, from all its drops. It needs no back end.
void measure_curves(Variant& variant, int threads);

/// Fills the others from a run of its scenario.
void take_throughput(Variant& variant, const Results& results);

}  // namespace ltemimo::calibration
