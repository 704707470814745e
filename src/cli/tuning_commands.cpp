#include <algorithm>
#include <cmath>

#include "cli/commands.hpp"
#include "cli/output_paths.hpp"
#include "cli/printing.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

void print_moved_antennas(const Tuning& tuning) {
  for (const TunedCell& tuned : tuning.measured_cells) {
    const Cell& cell = tuning.cells[tuned.cell];
    if (tuned.azimuth_change_deg != 0) {
      say("{} seems to point to {} degrees, and not to {}.\n", cell.name,
          std::lround(tuning.scenario.cell[tuned.cell].azimuth_deg.value()) % 360,
          std::lround(cell.azimuth_deg.value()) % 360);
    }
    if (tuned.tilt_change_deg != 0)
      say("{} seems to be tilted by {:g} degrees, and not by {:g}.\n", cell.name, cell.tilt_deg + tuned.tilt_change_deg,
          cell.tilt_deg);
  }
}

}  // namespace

int predict_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  const PointTable table = load_points(scenario, arguments.points, &report);
  refuse_to_replace("--out", arguments.out, report.files);
  check_output_file(arguments.out, SingleFile::predictions);
  print_inputs(scenario.name, report);
  const Predictions predictions = predict(scenario, table.points, arguments.engine.threads);
  write_predictions(table, predictions, arguments.out);
  print_warnings(table.warnings);
  print_warnings(predictions.warnings);
  say("{} of {} rows have a prediction, in {}\n", table.points.size(), table.rows.size(), arguments.out.string());
  return exit_status::success;
}

int tune_command(const Arguments& arguments) {
  LoadReport report;
  Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  const PointTable table = load_measurements(scenario, arguments.points, &report);
  std::ranges::copy(table.notes, std::back_inserter(scenario.notes));
  std::ranges::copy(table.warnings, std::back_inserter(scenario.warnings));
  const std::filesystem::path out =
      arguments.out.empty() ? "results" / arguments.scenario.stem() / "tuned" : arguments.out;
  const DirectoryClaim claim = claim_output(out, {"scenario.toml", "tuned_cells.csv", "squares.csv"}, report.files);
  check_tuning_directory(out);
  print_inputs(scenario.name, report);
  TuningOptions options = arguments.tuning;
  options.threads = arguments.engine.threads;
  const Tuning tuning = tune(scenario, table.points, options);
  for (const std::string& note : std::span{tuning.scenario.notes}.subspan(scenario.notes.size())) say("{}\n", note);
  write_tuning(tuning, out);
  print_warnings(tuning.warnings);
  say("{} measurements of {} cells, in {} squares\n", table.points.size(), tuning.measured_cells.size(),
      tuning.squares.size());
  print_moved_antennas(tuning);
  if (const auto [untuned_db, law_db, tuned_db] = tuning.errors; !std::isnan(tuned_db)) {
    say("\nRoot mean square error, on blocks of {} m that the fit did not see\n", tuning.block_m);
    say("  {:<44}{:>5.1f} dB\n", "As listed", untuned_db);
    say("  {:<44}{:>5.1f} dB\n", "With the fitted law, gains and antennas", law_db);
    say("  {:<44}{:>5.1f} dB\n\n", "With the interpolation too", tuned_db);
  }
  say("The tuned scenario.toml and tuning.html are in {}\n", out.string());
  return exit_status::success;
}

}  // namespace ltemimo::cli
