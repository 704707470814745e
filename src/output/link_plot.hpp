#pragma once

#include <ltemimo/link.hpp>

namespace ltemimo {

/// SVG: errors and throughput against SNR for each sweep, and a bar for each case that has a single SNR.
[[nodiscard]] std::string link_plot(const std::vector<LinkResult>& results);

}  // namespace ltemimo
