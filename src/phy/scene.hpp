#pragma once

#include <span>
#include <vector>

#include "channel/drop.hpp"
#include "core/memory.hpp"
#include "phy/job_view.hpp"
#include "phy/roster.hpp"

namespace ltemimo {

[[nodiscard]] Estimation estimation_of(const LinkSettings& link);

/// A drop, and the tables that the PHY derives from it. It does not change while jobs run.
class Scene {
 public:
  /// Takes a resolved scenario.
  Scene(const Scenario& scenario, int drop, const TimeGrid& grid, ThreadPool& threads);

  [[nodiscard]] const Drop& drop() const { return drop_; }
  [[nodiscard]] const Roster& roster() const { return roster_; }

  /// Puts the scene into `memory`, with room for the channel's samples.
  [[nodiscard]] PerDirection<DirectionView> place(Memory& memory) const;

  /// The most that it shares, and what it allocates, without making one.
  [[nodiscard]] static double shared_bytes(const Scenario& scenario, const Dimensions& size, int sites);
  [[nodiscard]] static double sample_bytes(const Dimensions& size, const TimeGrid& grid);

 private:
  struct IncomingLinks {
    std::vector<Incoming> links;
    std::vector<std::size_t> begin;
  };

  [[nodiscard]] IncomingLinks list_incoming(Direction direction) const;

  Drop drop_;
  Roster roster_{drop_.network};
  std::int64_t slots_;
  PerDirection<PhyTables> tables_{};
  std::vector<CellRadio> cells_;
  PerDirection<IncomingLinks> incoming_;
  PerDirection<DirectionView> settings_{};  // The views without their pointers.
};

}  // namespace ltemimo
