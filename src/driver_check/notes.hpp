#pragma once

#include "driver_check/recording.hpp"

namespace ltemimo::driver_check {

/// What a reader should know of the environment, the card's state and the cold start. `baseline` may be null.
[[nodiscard]] std::vector<std::string> notes_on(const Recording& recording, const Recording* baseline);

}  // namespace ltemimo::driver_check
