#include <fmt/format.h>

#include "cli/commands.hpp"
#include "cli/mpi_messenger.hpp"
#include "cli/output_paths.hpp"
#include "cli/printing.hpp"
#include "cli/stop_signal.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {

int sweep_command(const Arguments& arguments) {
  const std::chrono::seconds timeout{arguments.rank_timeout_s};
  const std::unique_ptr<Messenger> messenger = join_mpi(timeout);
  const bool leads = !messenger || messenger->place().process == 0;
  LoadReport report;
  const Study study = load_study(arguments.scenario, arguments.overrides, &report);
  const std::filesystem::path out = arguments.out.empty() ? "results" / arguments.scenario.stem() : arguments.out;
  if (leads) {
    for (const char* name : {"sweep.csv", "cell_changes.csv", "report.html"})
      refuse_to_replace("--out", out / name, report.files);
    print_inputs(study.name, report);
    say("Study:    {} variants, each in {} drops{}\n", study.variants.size(), study.variants.front().scenario.run.drops,
        messenger ? fmt::format(", over {} processes", messenger->place().processes) : "");
    print_platform(choose_platform(arguments.engine));
  }

  // A line for each tenth suits a terminal and a cluster's log alike.
  std::optional<int> shown_tenths;
  const auto show = [&](const SweepProgress& progress) {
    const int tenths = 10 * (progress.finished + progress.failed) / progress.runs;
    if (!shown_tenths) catch_stop_signals();
    if (leads && !shown_tenths && progress.reused > 0)
      say("Resuming: {} of {} runs are in {}\n", progress.reused, progress.runs, out.string());
    if (leads && shown_tenths && tenths > *shown_tenths)
      say("{} of {} runs are done\n", progress.finished + progress.failed, progress.runs);
    std::fflush(stdout);
    shown_tenths = tenths;
    return stop_signal == 0;
  };
  const StudyResults results = sweep(
      study, out, {arguments.engine, arguments.side_by_side, messenger.get(), show, timeout, arguments.map_pixels});
  if (!leads) return exit_status::success;
  print_warnings(results.warnings);
  for (const std::string& failure : results.failures) say(stderr, "error: {}\n", failure);
  const SweepProgress& counts = results.progress;
  if (results.partial) {
    say("Interrupted. {} of {} runs are kept in {}, and the same command goes on from there.\n", counts.finished,
        counts.runs, out.string());
    return exit_status::signalled + (stop_signal == 0 ? SIGTERM : stop_signal.load());
  }
  say("{}", to_text(study, results));
  if (counts.finished > 0)
    say("\nEach ± is a 95% interval. sweep.csv, cell_changes.csv and report.html are in {}\n", out.string());
  if (counts.finished == 0 && exists(out / "sweep.csv"))
    say("The results in {} are an earlier study's.\n", out.string());
  if (counts.failed == 0) return exit_status::success;
  say("{} of {} runs failed, and are left out. The same command tries them again.\n", counts.failed, counts.runs);
  return exit_status::failure;
}

}  // namespace ltemimo::cli
