#pragma once

#include <ltemimo/calibration.hpp>

#include "calibration/metrics.hpp"

namespace ltemimo::calibration {

/// One `[[calibration]]` entry: a scenario, and what is measured in it.
struct Variant {
  Scenario scenario;  ///< Resolved.
  int port_rows = 1;  ///< For singular values, the cell's ports are stacked in this many rows.
  std::vector<std::pair<Metric, CalibrationRow>> rows{};  ///< Without `ours`.
  std::vector<std::string>
      turned_off{};  ///< The warnings of keys that act in the file, and that only its `set` makes idle.
};

/// Every entry of every file that has a row left under `options`. @throws InputError
[[nodiscard]] std::vector<Variant> read_plan(const std::vector<std::filesystem::path>& paths,
                                             const CalibrationOptions& options);

}  // namespace ltemimo::calibration
