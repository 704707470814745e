#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/files.hpp>
#include <ltemimo/link.hpp>

#include "cli/commands.hpp"
#include "cli/output_paths.hpp"
#include "cli/printing.hpp"
#include "cli/stop_signal.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

void print_point(const LinkCase& link_case, int name_width, const LinkPoint& p) {
  const std::optional<double> required = link_case.required_throughput_pct;
  say("{:<{}}{:>8.2f}{:>11}{:>11.2e}{:>11.2e}{:>8.1f}  {:<16}{}\n", link_case.name, name_width, p.snr_db, p.subframes,
      p.ber.value, p.bler.value, 100 * p.throughput_fraction.value,
      fmt::format("({:.1f} to {:.1f})", 100 * p.throughput_fraction.low, 100 * p.throughput_fraction.high),
      required ? fmt::format("{} {}%", 100 * p.throughput_fraction.value >= *required ? "meets" : "MISSES", *required)
               : "");
  std::fflush(stdout);
}

}  // namespace

int link_command(const Arguments& arguments) {
  std::vector<LinkCase> cases = load_link_cases(arguments.scenario, arguments.overrides);
  std::filesystem::path out = arguments.out.empty() ? "results" / arguments.scenario.stem() : arguments.out;
  const DirectoryClaim claim = claim_output(out, {"link.csv", "link.html"}, {arguments.scenario});
  int name_width = 4;
  for (LinkCase& link_case : cases) {
    if (arguments.subframes) link_case.sweep.min_subframes = link_case.sweep.max_subframes = *arguments.subframes;
    link_case.seed = arguments.seed.value_or(link_case.seed);
    check(link_case);
    if (arguments.find_margins && !link_case.required_throughput_pct)
      throw InputError{fmt::format("--margins needs a required throughput, and \"{}\" has none.", link_case.name)};
    name_width = std::clamp(static_cast<int>(link_case.name.size()), name_width, 40);
  }
  print_platform(choose_platform(arguments.engine));
  say("\n{:<{}}{:>8}{:>11}{:>11}{:>11}  {}\n", "Case", name_width, "SNR, dB", "Subframes", "BER", "BLER",
      "Throughput, % (95% interval)");

  catch_stop_signals();
  std::vector<LinkResult> results;
  for (const LinkCase& link_case : cases) {
    if (stop_signal != 0) break;
    results.push_back(run_link(link_case, {arguments.engine, arguments.find_margins,
                                           [&](const LinkPoint& point) { print_point(link_case, name_width, point); },
                                           [](const Progress& /*progress*/) { return stop_signal == 0; }}));
    const std::optional<double> margin = results.back().margin_db;
    if (arguments.find_margins && stop_signal == 0)
      say("  The margin is {}.\n", margin ? fmt::format("{:+.1f} dB", *margin) : "beyond 15 dB");
  }
  const int signal = stop_signal;
  if (signal != 0 && std::ranges::all_of(results, [](const LinkResult& result) { return result.points.empty(); })) {
    say("\nInterrupted before any point was finished, so nothing was written.\n");
    return exit_status::signalled + signal;
  }
  if (signal != 0) out /= "partial";
  write_link_results(results, out);
  say("\n{} are in {}\n", signal != 0 ? "Interrupted. The finished points" : "link.csv and link.html", out.string());
  return signal != 0 ? exit_status::signalled + signal : exit_status::success;
}

int curves_command(const Arguments& arguments) {
  check_output_file(arguments.out, SingleFile::error_curves);
  print_platform(choose_platform(arguments.engine));
  const std::vector<ErrorCurve> curves = measure_error_curves({arguments.engine, arguments.curve_blocks});
  write_error_curves(curves, arguments.out);
  say("{} curves are in {}\n", curves.size(), arguments.out.string());
  return exit_status::success;
}

}  // namespace ltemimo::cli
