#pragma once

#include <ltemimo/engine.hpp>

namespace ltemimo {

/// As results and kept runs store it.
constexpr const char* name_of(Backend chosen) { return chosen == Backend::cuda ? "cuda" : "cpu"; }

}  // namespace ltemimo
