#pragma once

#include <array>

#include "mac/cell_view.hpp"

namespace ltemimo {

/// In a large network, a cell's data has left the caches by its next step. It is fetched while the cell before works,
/// in these waves, since a core can wait for only some dozens of lines at once. Each may follow the indices of earlier
/// ones.
enum class Wave { cell, ues, processes, csi, jobs };
inline constexpr std::array waves{Wave::cell, Wave::ues, Wave::processes, Wave::csi, Wave::jobs};

/// One carrier's jobs that a step works on.
struct StepJobs {
  const JobRecord* next = nullptr;
  const JobRecord* answered = nullptr;  ///< Null in the first steps.
  std::vector<const JobRecord*> measured{};
};

/// Starts to fetch what the step of `now` reads. `scheduled` is a TTI whose grants it decides, and `measured` is the
/// cell's row of `MacState::measured`.
void prefetch_wave(Wave wave, const CellView& cell, Tti now, Tti scheduled, const StepJobs& jobs,
                   std::span<const MeasuredRange> measured);

}  // namespace ltemimo
