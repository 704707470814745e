#pragma once

#include <ltemimo/batch.hpp>

#include "api/action_log.hpp"
#include "api/fuse.hpp"
#include "core/require_range.hpp"
#include "engine/closed_loop.hpp"

namespace ltemimo {

/// Where a user is attached before the first step. A saved simulation knows its channel again by these.
struct FirstCell {
  int cell;
  float rsrp_dbm;
};

/// A nested class is exported with its owner, so what is not inline here is hidden by name.
struct SimulationBatch::State {
  /// Takes resolved scenarios of one shape.
  [[gnu::visibility("hidden")]] State(std::span<const BatchEntry> entries, SimulationOptions options, Platform chosen);
  [[gnu::visibility("hidden")]] State(const State& original, std::function<void(const TtiOutcome&)> on_tti);

  // These throw `InputError` if there is no such thing, and `Error` during an update.
  [[nodiscard]] SimulatedDrop& drop(int entry) const {
    if (loop.is_updating()) throw Error{"This call cannot be made from a channel's function, while a step is running."};
    require_range("The batch's entry", entry, 0, loop.size() - 1);
    return loop.drop(entry);
  }
  [[nodiscard]] UeId user(int entry, int number) const {
    require_range("The user", number, 0, std::ssize(drop(entry).network().users) - 1);
    return UeId{number};
  }
  void require_cell(int entry, int number) const {
    require_range("The cell's number", number, 0, std::ssize(drop(entry).network().cells) - 1);
  }

  /// @throws Error if it has finished or failed.
  [[gnu::visibility("hidden")]] void require_going() const;
  /// Before an action that changes the channel. @throws that, or InputError if there is no room for such a channel.
  [[gnu::visibility("hidden")]] void require_steerable();
  /// After an action has succeeded.
  void remember(Action action) {
    action.tti = loop.now();
    actions.push_back(action);
  }

  Platform platform;
  ClosedLoop loop;
  Fuse fuse;
  bool finished = false;
  bool steerable = false;
  std::vector<Action> actions;
  std::vector<FirstCell> first_cells;  // [entry][user]
};

}  // namespace ltemimo
