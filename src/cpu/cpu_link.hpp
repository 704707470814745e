#pragma once

#include "link/device.hpp"

namespace ltemimo {

/// It has one stream, and computes a batch on the pool's threads as it is launched.
[[nodiscard]] std::unique_ptr<chain::Device> make_cpu_link(const EngineOptions& options, int streams,
                                                           ThreadPool& threads);

}  // namespace ltemimo
