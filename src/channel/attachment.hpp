#pragma once

#include "channel/drop.hpp"

namespace ltemimo {

/// Drops and attaches the users, to the cells that they have in `network` if there is one.
/// It fills the drop's network, and its channel if the drop has room for one.
void populate(Drop& drop, const Surroundings& world, ThreadPool& threads, const Network* network = nullptr,
              const LinkObserver& observe = {});

// Its parts, which a changing channel shares. Calls for different users may run side by side.

/// The cells, and room for the users.
void start_network(Drop& drop, const Surroundings& world);

/// Writes the user, its rival, and whether it is in coverage. `gains` has every cell. The result is its geometry
/// without noise, in dB.
double describe_user(Drop& drop, const Surroundings& world, int user, const Terminal& terminal, int serving,
                     bool line_of_sight, std::span<const CellGain> gains);

/// Writes the cell and antennas of a link.
Link& open_link(Drop& drop, const Surroundings& world, int user, int rank, int cell);

/// `gain` is the mean of the part that no explicit link carries. For a drop of one district.
void store_distant_gain(Drop& drop, const Surroundings& world, int user, int cell, PerDirection<double> gain);

}  // namespace ltemimo
