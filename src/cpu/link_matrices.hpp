#pragma once

#include "engine/link_requests.hpp"

namespace ltemimo {

/// From the host's copy of the rays, whatever the back end.
[[nodiscard]] ChannelMatrices link_matrices(const LinkRequests& requests);

}  // namespace ltemimo
