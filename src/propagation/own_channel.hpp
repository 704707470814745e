#pragma once

// A driver's `OwnChannel`, in the place of the propagation stage. What it answers is checked here.

#include "propagation/radio_environment.hpp"

namespace ltemimo {

/// @throws InputError if it has both gains and paths.
void require_one_source(const OwnChannel& channel);

/// The paths from a site to a user, to which `offset` leads, with the common loss of the feeders. There is at least
/// one. @throws InputError
[[nodiscard]] std::vector<ChannelPath> own_paths(const RadioEnvironment& environment, SiteId site, Point offset,
                                                 const Terminal& terminal);

/// As `answer_query`. @throws InputError
void find_own_gains(const RadioEnvironment& environment, const GainQuery& query, Point offset, const Terminal& terminal,
                    std::span<CellGain> gains);

}  // namespace ltemimo
