#pragma once

#include "input/document.hpp"

namespace ltemimo {

/// Gives a scenario that was read from a file of version 1, with its sites and patterns, the settings that it had then.
/// What an override sets stays as it is.
void migrate_from_version_1(const Document& document, Scenario& scenario);

}  // namespace ltemimo
