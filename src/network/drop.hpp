#pragma once

#include <memory>

#include "network/user_drop.hpp"

namespace ltemimo {

/// One drop of a scenario: its base stations, and where its users fall. It never changes, so the drop's carriers and
/// clones share one.
struct Drop {
  Drop(Scenario resolved, int number) : scenario{std::move(resolved)}, seed{scenario.run.seed, number} {}
  Drop(const Drop&) = delete;
  Drop& operator=(const Drop&) = delete;
  ~Drop() = default;

  const Scenario scenario;
  const DropSeed seed;
  const Deployment deployment = deploy(scenario);
  const UserDrop users{scenario, deployment, seed};
};

using SharedDrop = std::shared_ptr<const Drop>;

[[nodiscard]] inline SharedDrop make_drop(Scenario resolved, int number) {
  return std::make_shared<const Drop>(std::move(resolved), number);
}

}  // namespace ltemimo
