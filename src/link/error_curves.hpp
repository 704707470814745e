#pragma once

#include <ltemimo/link.hpp>

#include "link/device.hpp"

namespace ltemimo::chain {

/// Takes checked options.
[[nodiscard]] std::vector<ErrorCurve> measure_curves(const ErrorCurveOptions& options, std::unique_ptr<Device> device);

}  // namespace ltemimo::chain
