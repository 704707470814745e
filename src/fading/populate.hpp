#pragma once

#include "fading/carrier_channel.hpp"

namespace ltemimo {

/// Drops and attaches the users, to the cells that they have in `network` if there is one.
/// It fills the drop's network, and its channel if the drop has room for one.
void populate(CarrierChannel& channel, const RadioEnvironment& environment, ThreadPool& threads,
              const Network* network = nullptr, const LinkObserver& observe = {});

// Its parts, which a changing channel shares. Calls for different users may run side by side.

/// The cells, and room for the users.
void start_network(CarrierChannel& channel, const RadioEnvironment& environment);

/// Writes the user, its rival, and whether it is in coverage. `gains` has every cell. The result is its geometry
/// without noise, in dB.
double describe_user(CarrierChannel& channel, const RadioEnvironment& environment, int user, const Terminal& terminal,
                     int serving, bool line_of_sight, std::span<const CellGain> gains);

/// Writes the cell and antennas of a link.
ExplicitLink& open_link(CarrierChannel& channel, const RadioEnvironment& environment, int user, int rank, int cell);

/// `gain` is the mean of the part that no explicit link carries. For a drop of one district.
void store_distant_gain(CarrierChannel& channel, const RadioEnvironment& environment, int user, int cell,
                        PerDirection<double> gain);

}  // namespace ltemimo
