#pragma once

#include "channel/deployment.hpp"

namespace ltemimo {

/// Adds one warning to a network of attached users, if it is outside the range of the scenario's channel model.
void warn_of_model_range(const Scenario& scenario, const Deployment& deployment, Network& network);

}  // namespace ltemimo
