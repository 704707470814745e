#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/calibration.hpp>
#include <ltemimo/files.hpp>

#include <set>
#include "cli/commands.hpp"
#include "cli/output_paths.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

/// Those of a checkout in the working directory, or else the ones that were installed or built with this program.
std::filesystem::path shipped_calibrations() {
  const std::filesystem::path program = std::filesystem::read_symlink("/proc/self/exe").parent_path();
  for (const auto& root : {std::filesystem::path{}, program / LTEMIMO_BIN_TO_DATA, program}) {
    if (std::filesystem::is_directory(root / "scenarios/calibration")) return root / "scenarios/calibration";
  }
  throw InputError{"There is no scenarios/calibration here, or beside this program. Name the files to calibrate."};
}

}  // namespace

int calibrate_command(const Arguments& arguments) {
  const std::filesystem::path out = arguments.out.empty() ? "results/calibration" : arguments.out;
  const DirectoryClaim claim = claim_output(out, {"calibration.csv", "calibration.html"}, arguments.calibrations);
  bool started = false;
  const auto print = [&](const CalibrationRow& row) {
    say("{}{}", std::exchange(started, true) ? "" : calibration_heading(), to_text(row));
    std::fflush(stdout);
  };
  const std::vector<CalibrationRow> rows =
      calibrate(arguments.calibrations.empty() ? std::vector{shipped_calibrations()} : arguments.calibrations,
                {arguments.engine, arguments.overrides, arguments.channel_only, print});
  write_calibration(rows, out);
  std::set<std::string> given;
  for (const CalibrationRow& row : rows) {
    for (const std::string& note : row.notes) {
      if (given.insert(row.scenario + note).second) say("{}: {}\n", row.scenario, note);
    }
    for (const std::string& warning : row.warnings) {
      if (given.insert(row.scenario + warning).second) say(stderr, "warning: {}: {}\n", row.scenario, warning);
    }
  }

  say("\nA curve shows its median, and its largest error over percentiles 5 to 95 unless that is in percent.\n");
  if (std::ranges::count(rows, Provenance::recalled, &CalibrationRow::provenance) > 0)
    say("Recalled references have not been checked against their report, and show no conformance.\n");
  say("{}\nThe curves are in {}\n", calibration_tally(rows), (out / "calibration.html").string());
  return std::ranges::any_of(rows, &CalibrationRow::failed) ? exit_status::regression : exit_status::success;
}

}  // namespace ltemimo::cli
