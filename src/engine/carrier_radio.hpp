#pragma once

#include <optional>

#include "engine/pipeline.hpp"

namespace ltemimo {

/// One carrier of a drop: its channel, and the pipeline of its jobs.
struct CarrierRadio {
  std::shared_ptr<Scene> scene;  ///< Clones share one whose channel never changes.
  std::optional<Pipeline> pipeline{};
};

}  // namespace ltemimo
