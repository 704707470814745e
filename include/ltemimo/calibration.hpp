#pragma once

// What `ltemimo calibrate` does. docs/calibration.md describes the files and the metrics.

#include <array>
#include <filesystem>
#include <functional>
#include <ltemimo/engine.hpp>
#include <ltemimo/errors.hpp>
#include <optional>
#include <span>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace ltemimo {

/// How far a reference can be trusted.
enum class Provenance {
  published,  ///< By 3GPP or the ITU, from several organisations' results.
  computed,   ///< By other code from the same formulas.
  recalled,   ///< From memory of a report, and not checked against it. It shows no conformance.
};

/// One metric of one scenario, beside its reference.
struct CalibrationRow {
  std::string scenario;  ///< The file's name, without `.toml`.
  std::string variant;
  std::string metric;
  std::vector<double> ours;       ///< A distribution's percentiles 5, 10, ... 95, or a single figure.
  std::optional<double> margin;   ///< Of a single figure from several drops: half its 95% interval.
  std::vector<double> reference;  ///< As many values as `ours`, or none.
  Provenance provenance = Provenance::published;
  std::string source;
  std::string note;
  /// Unset: the row is shown and not judged.
  std::optional<double> tolerance;
  /// The tolerance is a percentage of the median or of the single figure. Otherwise it holds at every percentile.
  bool relative = false;
  std::string known_miss;               ///< Why the row is expected to miss its tolerance; empty if it is not.
  std::vector<std::string> warnings{};  ///< Of its scenario, like the next.
  std::vector<std::string> notes{};
  /// The lowest and the highest `error` that `known_miss` explains. Unset: any that is finite.
  std::optional<std::array<double, 2>> known_error{};

  /// Ours less the reference, in the tolerance's terms, where that is largest. Unset without a reference.
  [[nodiscard]] std::optional<double> error() const;
  /// It is outside its tolerance, whether or not the cause is known.
  [[nodiscard]] bool missed() const;
  /// It missed, and `known_miss` does not account for that. No cause accounts for a result that is not finite.
  [[nodiscard]] bool failed() const;
};

struct CalibrationOptions {
  EngineOptions engine{};
  std::vector<std::string> overrides{};  ///< `KEY=VALUE`, on top of each variant's own.
  bool channel_only = false;             ///< Leaves out the rows that need TTIs to be simulated.
  std::function<void(const CalibrationRow&)> on_row{};
};

/// Runs the `[[calibration]]` entries of scenario files. A directory stands for all its TOML files.
/// @throws InputError, before anything is run; DeviceError
[[nodiscard]] std::vector<CalibrationRow> calibrate(const std::vector<std::filesystem::path>& paths,
                                                    const CalibrationOptions& options = {});

/// The heading of a table of rows, and one row of it. A known miss has its cause on a second line.
[[nodiscard]] std::string calibration_heading();
[[nodiscard]] std::string to_text(const CalibrationRow& row);
/// One sentence that counts the verdicts.
[[nodiscard]] std::string calibration_tally(std::span<const CalibrationRow> rows);

/// Writes calibration.csv and calibration.html. Earlier ones stay until both are on the disk. @throws Error
void write_calibration(const std::vector<CalibrationRow>& rows, const std::filesystem::path& directory);

}  // namespace ltemimo
#pragma GCC visibility pop
