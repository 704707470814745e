#pragma once

#include "detector/recording.hpp"

namespace ltemimo::detector {

/// What a reader should know of the environment, the card's state and the cold start. `baseline` may be null.
[[nodiscard]] std::vector<std::string> notes_on(const Recording& recording, const Recording* baseline);

}  // namespace ltemimo::detector
