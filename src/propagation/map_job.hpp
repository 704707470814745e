#pragma once

#include <functional>
#include <ltemimo/coverage.hpp>
#include <span>

#include "propagation/map_view.hpp"

namespace ltemimo {

/// Gives where a back end's stages can read some data.
using Share = std::function<const std::byte*(std::span<const std::byte>)>;

/// Shares a map's tables with a back end. The result lacks its outputs.
using MapPlacer = std::function<MapView(const Share&)>;

}  // namespace ltemimo
