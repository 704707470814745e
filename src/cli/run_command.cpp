#include <fmt/format.h>
#include <fmt/ranges.h>

#include <fstream>
#include <ltemimo/ltemimo.hpp>
#include <nlohmann/json.hpp>

#include "cli/commands.hpp"
#include "cli/output_paths.hpp"
#include "cli/printing.hpp"
#include "cli/progress_bar.hpp"
#include "cli/stop_signal.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

namespace fs = std::filesystem;

bool holds_whole_results(const fs::path& out) {
  std::ifstream file{out / "summary.json"};
  const nlohmann::json summary = nlohmann::json::parse(file, nullptr, false);
  return summary.is_object() && summary.contains("partial") && summary["partial"] == false;
}

/// `out`, or a new folder in it if the user has put a file of these names there during the run.
fs::path still_free(const fs::path& out, const std::vector<std::string>& names) {
  try {
    check_output_directory(out, names);
    return out;
  } catch (const InputError&) {
    int number = 1;
    while (fs::exists(out / fmt::format("new-{}", number))) ++number;
    say(stderr, "warning: The files in {} have changed during the run, and stay as they are.\n", out.string());
    return out / fmt::format("new-{}", number);
  }
}

/// A run's results are worth more than its map.
void write_with_map(const Results& results, const fs::path& out, const Arguments& arguments) {
  std::optional<Coverage> map;
  try {
    if (arguments.map_pixels != 0 && !results.partial)
      map = map_results(results, arguments.engine, arguments.map_pixels);
  } catch (const Error& error) {
    say(stderr, "warning: The report has no map of the area. {}\n", error.what());
  }
  map ? write_results(results, out, *map) : write_results(results, out);
}

}  // namespace

int check_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  print_setup(scenario, report, check(scenario, arguments.engine), choose_platform(arguments.engine));
  if (!report.skipped.empty()) say("\nSkipped:\n  {}\n", fmt::join(report.skipped, "\n  "));
  if (!report.assumed.empty()) say("\nAssumed:\n  {}\n", fmt::join(report.assumed, "\n  "));
  say("\n{} is valid.\n", arguments.scenario.string());
  return exit_status::success;
}

int run_command(const Arguments& arguments) {
  LoadReport report;
  const Scenario scenario = load_scenario(arguments.scenario, arguments.overrides, &report);
  fs::path out = arguments.out.empty() ? "results" / arguments.scenario.stem() : arguments.out;
  std::vector<std::string> names{"scenario.toml", "cells.csv", "users.csv", "report.html", "summary.json"};
  if (scenario.layout.epsg || scenario.layout.origin_latitude_deg)
    names.insert(names.end(), {"cells.geojson", "users.geojson"});
  if (arguments.audit_fraction > 0) names.emplace_back("audit.csv");
  for (const std::string& name : names) {
    refuse_to_replace("--out", out / name, report.files);
    if (same_place(arguments.timeline, out / name) || same_place(arguments.timeline, out))
      throw InputError{"--timeline would replace the run's results. Choose another file."};
  }
  check_results_directory(out);
  if (!arguments.timeline.empty()) {
    refuse_to_replace("--timeline", arguments.timeline, report.files);
    check_output_file(arguments.timeline, SingleFile::timeline);
  }
  const Footprint size = check(scenario, arguments.engine);
  const DirectoryClaim claim = claim_output(out, names, report.files);
  print_setup(scenario, report, size, choose_platform(arguments.engine));

  const Results results = [&] {
    ProgressBar bar;
    bool started = false;
    return run(scenario, {.engine = arguments.engine,
                          .on_progress =
                              [&](const Progress& progress) {
                                // Until now there was nothing to save, and a signal ended the set-up at once.
                                if (!std::exchange(started, true)) catch_stop_signals();
                                bar.show(progress);
                                return stop_signal == 0;
                              },
                          .pace = arguments.pace,
                          .audit_fraction = arguments.audit_fraction});
  }();
  if (results.partial && results.ttis == 0 && scenario.run.duration_ms > 0) {
    say("Interrupted before any TTI was measured, so nothing was written.\n");
    return exit_status::signalled + stop_signal;
  }
  if (results.partial && holds_whole_results(out)) out /= "partial";
  out = still_free(out, names);
  write_with_map(results, out, arguments);
  if (!arguments.timeline.empty()) write_timeline(results.timing.jobs.timeline, arguments.timeline);
  print_warnings(std::span{results.warnings}.subspan(size.warnings.size()));
  if (results.ttis > 0) {
    print_summary(results);
  } else {
    say("Users out of coverage: {:.1f}%\n", 100 * results.out_of_coverage_fraction);
  }
  print_audit("downlink", results.audit.downlink);
  print_audit("uplink", results.audit.uplink);
  say("{} are in {}\n", results.partial ? "Interrupted. The partial results" : "The results and report.html",
      out.string());
  return results.partial ? exit_status::signalled + stop_signal : exit_status::success;
}

}  // namespace ltemimo::cli
