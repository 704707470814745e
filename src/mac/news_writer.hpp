#pragma once

#include "mac/setup.hpp"
#include "mac/state.hpp"

namespace ltemimo {

/// A UE starts afresh in the cell that the scenes now give it, which may be its own.
struct UeMove {
  UeId user;
  CellId from;  ///< Of none at the start.
  int interruption_ms = 0;
};

// These write the news into the host's copy of the state. They read nothing else of it, so it may be out of date.
/// The scene is of any carrier. A UE may move several times.
void write_move_news(const MacSetup& setup, const Scene& scene, std::span<const UeMove> moves, Tti now,
                     const MoveNews& news);
void write_carrier_news(const MacView& mac, const UeSlots& slots, const Scene& scene);

}  // namespace ltemimo
