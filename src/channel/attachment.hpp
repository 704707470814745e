#pragma once

#include "channel/drop.hpp"

namespace ltemimo {

/// Drops and attaches the users. It fills the drop's network, and its channel if the drop has room for one.
void populate(Drop& drop, const Scenario& scenario, const Deployment& deployment, int number, ThreadPool& threads,
              const LinkObserver& observe = {});

}  // namespace ltemimo
