#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <ltemimo/errors.hpp>
#include <ltemimo/logger.hpp>
#include <map>

#include <csignal>
#include "cli/commands.hpp"
#include "cli/mpi_messenger.hpp"
#include "cli/streams_command.hpp"
#include "cli/terminal.hpp"

namespace ltemimo::cli {
namespace {

template <class Enum>
void add_choice(CLI::App& command, const std::string& flag, Enum& value, const std::map<std::string, Enum>& choices,
                const std::string& help) {
  command
      .add_option_function<std::string>(
          flag, [&value, choices](const std::string& name) { value = choices.at(name); }, help)
      ->check(CLI::IsMember(choices));
}

/// An empty path, as an unset shell variable gives, must not pass for one that was left out.
template <class Paths>
CLI::Option* add_path(CLI::App& command, const char* name, Paths& path, const char* help,
                      const char* type = "FILE.json") {
  const auto refuse_empty = [](const std::string& text) -> std::string {
    return text.empty() ? "the path is empty" : "";
  };
  return command.add_option(name, path, help)->type_name(type)->check(refuse_empty);
}

void add_engine_options(CLI::App& command, EngineOptions& engine) {
  add_choice(command, "--backend", engine.backend,
             {{"auto", Backend::automatic}, {"cpu", Backend::cpu}, {"cuda", Backend::cuda}},
             "Default: auto, which takes the GPU if there is one");
  command.add_option("--threads", engine.threads, "Host threads; default: one a core, less up to two beside a GPU")
      ->type_name("N");
  command
      .add_option_function<std::pair<int, int>>(
          "--streams",
          [&engine](std::pair<int, int> counts) { std::tie(engine.downlink_streams, engine.uplink_streams) = counts; },
          "CUDA streams for each direction; default: 4,4")
      ->delimiter(',')
      ->type_name("DL,UL");
  add_choice(command, "--issue-order", engine.issue_order,
             {{"interleaved", IssueOrder::interleaved},
              {"uplink-first", IssueOrder::uplink_first},
              {"grouped", IssueOrder::grouped}},
             "Default: interleaved");
  add_choice(command, "--launch", engine.launch_mode, {{"graph", LaunchMode::graph}, {"single", LaunchMode::single}},
             "Default: graph, one CUDA graph a job");
  command.add_flag("--mac-on-host", engine.mac_on_host, "Run the MAC on the host's threads, and not in the jobs");
  command.add_flag_callback(
      "--verbose", [] { set_logger(spdlog::stderr_logger_mt("ltemimo")); }, "Show the library's log");
}

void add_overrides(CLI::App& command, Arguments& arguments) {
  command.add_option("--set", arguments.overrides, "Override a key of the file; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

/// What the commands that take a scenario share.
void add_scenario_options(CLI::App& command, Arguments& arguments) {
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_overrides(command, arguments);
  // These follow --set, so they win over it.
  const auto add_shorthand = [&](const char* flag, const std::string& key, const std::string& help) {
    command
        .add_option_function<std::string>(
            flag, [&arguments, key](const std::string& value) { arguments.overrides.push_back(key + "=" + value); },
            help)
        ->type_name("N");
  };
  add_shorthand("--duration-ms", "run.duration_ms",
                "Measured time after the warm-up; 0 only drops and attaches the users");
  add_shorthand("--seed", "run.seed", "Seed of every random draw");
  add_shorthand("--drops", "run.drops", "Independent drops to pool");
  add_engine_options(command, arguments.engine);
}

void add_timing_options(CLI::App& run, Arguments& arguments) {
  add_choice(run, "--timing", arguments.engine.timing,
             {{"off", TimingLevel::off}, {"basic", TimingLevel::basic}, {"detailed", TimingLevel::detailed}},
             "Default: basic; detailed splits each job's time on the device, and is slower");
  add_path(run, "--timeline", arguments.timeline, "Write the latest 20,000 jobs as a trace for Perfetto");
  run.add_option("--pace", arguments.pace, "Hold the run to this multiple of real time, and count missed deadlines")
      ->type_name("X");
  run.callback([&arguments] {
    arguments.engine.timeline_jobs = 100;  // For the report.
    if (arguments.timeline.empty()) return;
    if (arguments.engine.timing == TimingLevel::off)
      throw CLI::ValidationError{"--timeline needs --timing basic or detailed"};
    arguments.engine.timeline_jobs = 20'000;
  });
}

void add_map_pixels(CLI::App& command, Arguments& arguments) {
  command
      .add_option("--map-pixels", arguments.map_pixels,
                  "Along a side of the report's map; 0 leaves it out; default: 120 to 400")
      ->type_name("N")
      ->check(CLI::Range(0, 2000));
}

void add_coverage_options(CLI::App& coverage, Arguments& arguments) {
  CoverageOptions& options = arguments.coverage;
  add_path(coverage, "--out", arguments.out, "Where the map goes; default: coverage/ in the scenario's results", "DIR");
  add_path(coverage, "--load", arguments.load, "The results of a run, whose load the cells get", "DIR");
  CLI::Option* pixels =
      coverage.add_option("--pixels", options.pixels, "Along the longer side")->type_name("N")->capture_default_str();
  coverage.add_option("--resolution-m", options.resolution_m, "The side of a pixel")->type_name("X")->excludes(pixels);
  coverage
      .add_option_function<std::array<double, 4>>(
          "--area-m", [&options](const std::array<double, 4>& area) { options.area_m = area; },
          "Default: where users may fall")
      ->delimiter(',')
      ->type_name("WEST,SOUTH,EAST,NORTH");
  coverage.add_option("--penetration-loss-db", options.penetration_loss_db, "A further loss everywhere, as of a wall")
      ->type_name("X");
}

/// What `predict` and `tune` share. `table` is the name of their second file.
void add_points_options(CLI::App& command, Arguments& arguments, const char* table, const char* help) {
  TableFile& file = arguments.points;
  add_path(command, "SCENARIO", arguments.scenario, "A TOML scenario", "FILE")->required();
  add_path(command, table, file.path, help, "FILE")->required();
  add_overrides(command, arguments);
  const auto add_pairs = [&](const char* flag, const char* type, const char* text,
                             const std::function<void(const std::string&, const std::string&)>& take) {
    const auto take_each = [=](const std::vector<std::string>& pairs) {
      for (const std::string& pair : pairs) {
        const std::size_t sign = pair.find('=');
        if (sign == std::string::npos) throw CLI::ValidationError{fmt::format("{} takes {}", flag, type)};
        take(pair.substr(0, sign), pair.substr(sign + 1));
      }
    };
    command.add_option_function<std::vector<std::string>>(flag, take_each, text)
        ->type_name(type)
        ->allow_extra_args(false);
  };
  add_pairs("--columns", "MEANING=TITLE", "Say which column is which, such as rsrp_dbm=Level; may be repeated",
            [&file](const std::string& meaning, const std::string& title) { file.columns[meaning] = title; });
  add_pairs("--filter", "TITLE=VALUE", "Keep the rows with this value; may be repeated",
            [&file](const std::string& title, const std::string& value) { file.filter[title].push_back(value); });
  command.add_option("--encoding", file.encoding, "Of the table; default: UTF-8")->type_name("NAME");
  command.add_option("--layer", file.layer, "Or a workbook's sheet")->type_name("NAME");
  command.add_option("--epsg", file.epsg, "Of the table's x and y; default: the layout's")->type_name("N");
  command.add_option("--threads", arguments.engine.threads, "Default: one a core")->type_name("N");
  command.add_option("--backend")
      ->check(CLI::IsMember({"auto", "cpu", "cuda"}))
      ->description("Makes no difference: the host does the work");
}

void add_sweep_options(CLI::App& sweep, Arguments& arguments) {
  add_scenario_options(sweep, arguments);
  add_map_pixels(sweep, arguments);
  add_path(sweep, "STUDY", arguments.scenario, "A TOML study", "FILE")->required();
  add_path(sweep, "--out", arguments.out, "Where the runs and results go; default: results/ and the study's file name",
           "DIR");
  sweep
      .add_option("--side-by-side", arguments.side_by_side,
                  "Runs at once in each process; default: as threads and memory allow")
      ->type_name("N");
  sweep
      .add_option("--rank-timeout-s", arguments.rank_timeout_s,
                  "An MPI rank that is silent for this long is taken for dead; default: 60")
      ->type_name("S")
      ->check(CLI::Range(1, 86'400));
}

void add_link_options(CLI::App& link, Arguments& arguments) {
  link.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  add_path(link, "CASE", arguments.scenario, "A TOML case, or a CSV table of demodulation requirements", "FILE")
      ->required();
  add_path(link, "--out", arguments.out, "Where the results go; default: results/ and the case's file name", "DIR");
  link.add_option("--subframes", arguments.subframes, "For each SNR, in place of the case's stopping rules")
      ->type_name("N")
      ->check(CLI::Range(1, 1'000'000'000).description(""));
  link.add_option("--seed", arguments.seed, "Seed of every random draw")->type_name("N");
  link.add_flag("--margins", arguments.find_margins, "Also find the SNR at which each requirement is just met");
  add_overrides(link, arguments);
  add_engine_options(link, arguments.engine);
}

void add_streams_commands(CLI::App& streams, StreamsArguments& arguments) {
  streams.require_subcommand(1);
  CLI::App& record =
      *streams.add_subcommand("record", "Time CUDA's calls and a matrix of stream workloads, in fresh processes");
  CLI::App& compare =
      *streams.add_subcommand("compare", "Judge one recording against another, or a series; needs no GPU");
  CLI::App& check = *streams.add_subcommand("check", "Record and judge, with or without a baseline");
  add_path(record, "--out", arguments.out, "Where the recording goes")->required();
  add_path(compare, "RECORDINGS", arguments.recordings, "The baseline and the one to judge, or a series of more")
      ->required();
  add_path(compare, "--out", arguments.series_directory,
           "Where the page of a series goes; default: results/stream-series", "DIR");
  for (CLI::App* command : {&compare, &check})
    add_path(*command, "--baseline", arguments.baselines, "Compare with this recording; repeat it to pool several")
        ->allow_extra_args(false);
  add_path(check, "--out", arguments.out, "Keep the recording");
  for (CLI::App* command : {&record, &check}) {
    command
        ->add_option("--processes", arguments.processes,
                     "Samples; more find smaller slowdowns. Default: 12, or 5 runs of a program")
        ->type_name("N");
    command
        ->add_option("--time-limit-s", arguments.time_limit_s,
                     "Processes that do not fit are left out. Default: 55, or 600 for each run of a program")
        ->type_name("N");
    command->footer("To watch a program of your own instead, end with: -- PROGRAM [ARGUMENTS]");
  }
  for (CLI::App* command : {&compare, &check}) {
    add_path(*command, "--junit", arguments.junit, "Write the checks as JUnit XML", "FILE.xml");
    command
        ->add_option("--threshold-pct", arguments.thresholds.relative_pct,
                     "A regression is slower by more than this percentage")
        ->type_name("X")
        ->capture_default_str()
        ->check(CLI::Range(0.0, 1e6).description(""));
    command->add_option("--threshold-us", arguments.thresholds.absolute_us, "And by more than this time")
        ->type_name("X")
        ->capture_default_str()
        ->check(CLI::Range(0.0, 1e9).description(""));
    command->add_option("--callback-us", arguments.thresholds.callback_us, "Plus this for each callback it waits for")
        ->type_name("X")
        ->capture_default_str()
        ->check(CLI::Range(0.0, 1e9).description(""));
  }
  for (CLI::App* command : {&record, &compare, &check})
    add_path(*command, "--case", arguments.case_directory,
             "Where a regression's reproducer and report go; default: results/stream-case", "DIR");
}

int dispatch(int argc, char** argv) {
  CLI::App app{"Simulates the downlink and the uplink of an LTE network, with MIMO channel matrices.", "ltemimo"};
  app.set_version_flag("--version", version());
  app.require_subcommand(1);
  Arguments arguments;
  CLI::App& run = *app.add_subcommand("run", "Run a scenario and write its results");
  add_scenario_options(run, arguments);
  add_path(run, "--out", arguments.out, "Where the results go; default: results/ and the scenario's file name", "DIR");
  add_timing_options(run, arguments);
  add_map_pixels(run, arguments);
  run.add_option("--audit", arguments.audit_fraction,
                 "Send this share of the blocks through the real coder and decoder")
      ->type_name("FRACTION");
  CLI::App& check = *app.add_subcommand("check", "Validate a scenario; print its sizes, assumed values and memory");
  add_scenario_options(check, arguments);
  CLI::App& sweep = *app.add_subcommand("sweep", "Run a study's variants on the same drops, and compare them");
  add_sweep_options(sweep, arguments);
  CLI::App& coverage = *app.add_subcommand("coverage", "Map the best server, RSRP, SINR, the uplink and throughput");
  CLI::App& explain = *app.add_subcommand("explain", "Show one user's link budget, and what it was given");
  for (CLI::App* command : {&coverage, &explain}) {
    add_scenario_options(*command, arguments);
    command->remove_option(command->get_option("--drops"));
    command->add_option("--drop", arguments.drop, "Its number; default: 0")->type_name("N");
  }
  coverage.remove_option(coverage.get_option("--duration-ms"));
  add_coverage_options(coverage, arguments);
  explain.add_option("--user", arguments.user, "Its number, as in users.csv; default: 0")->type_name("N");
  for (CLI::App* command : {&run, &check, &coverage, &explain})
    command->add_option("SCENARIO", arguments.scenario, "A TOML scenario")->required()->type_name("FILE");
  CLI::App& predict = *app.add_subcommand("predict", "Give the RSRP at each place of a table");
  add_points_options(predict, arguments, "POINTS", "Places, each with a cell or a PCI if not the strongest is meant");
  add_path(predict, "--out", arguments.out, "Each row again, with predicted_rsrp_dbm", "FILE.csv")->required();
  CLI::App& tune = *app.add_subcommand("tune", "Fit a scenario to a drive test");
  add_points_options(tune, arguments, "MEASUREMENTS", "Places, with their cell and RSRP");
  add_path(tune, "--out", arguments.out, "Where the tuned scenario goes; default: tuned/ in the scenario's results",
           "DIR");
  tune.add_flag("--keep-antennas", arguments.tuning.keep_antennas, "Turn and tilt none");
  add_choice<std::optional<bool>>(tune, "--logged", arguments.tuning.serving_only, {{"serving", true}, {"all", false}},
                                  "Which cells the rows have: a phone's, or a scanner's; default: as they look");
  tune.add_option("--block-m", arguments.tuning.block_m, "The side of the blocks that are left out to find the error")
      ->type_name("X")
      ->capture_default_str();
  CLI::App& calibrate = *app.add_subcommand("calibrate", "Compare the channels and throughputs with reference results");
  calibrate.add_option("PATH", arguments.calibrations, "Scenario files or folders; default: scenarios/calibration")
      ->type_name("");
  add_scenario_options(calibrate, arguments);
  add_path(calibrate, "--out", arguments.out, "Where the report goes; default: results/calibration", "DIR");
  calibrate.add_flag("--channel-only", arguments.channel_only, "Leave out the throughputs, which take longest");
  CLI::App& link = *app.add_subcommand("link", "Send real bits over one link, and measure its errors and throughput");
  add_link_options(link, arguments);
  CLI::App& curves = *app.add_subcommand("curves", "Measure the error curves behind the network's block errors");
  add_path(curves, "--out", arguments.out, "Where they go", "FILE.csv")->required();
  curves.add_option("--blocks", arguments.curve_blocks, "For each curve")->type_name("N")->capture_default_str();
  add_engine_options(curves, arguments.engine);
  StreamsArguments streams_arguments;
  CLI::App& streams = *app.add_subcommand("streams", "Find regressions in the CUDA driver's handling of streams");
  add_streams_commands(streams, streams_arguments);
  // What follows belongs to the program, whatever it looks like.
  const bool may_watch = argc > 2 && argv[1] == std::string_view{"streams"} && argv[2] != std::string_view{"compare"};
  char** const dashes = may_watch ? std::find(argv, argv + argc, std::string_view{"--"}) : argv + argc;
  if (dashes != argv + argc) {
    streams_arguments.program.assign(dashes + 1, argv + argc);
    if (streams_arguments.program.empty()) throw InputError{"There is no program after the --."};
  }
  try {
    app.parse(static_cast<int>(dashes - argv), argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_status::success : exit_status::bad_input;
  }
  if (streams.got_subcommand("record")) return record_streams_command(streams_arguments);
  if (streams.got_subcommand("compare")) return compare_streams_command(streams_arguments);
  if (streams.got_subcommand("check")) return check_streams_command(streams_arguments);
  if (sweep.parsed()) return sweep_command(arguments);
  if (coverage.parsed()) return coverage_command(arguments);
  if (explain.parsed()) return explain_command(arguments);
  if (predict.parsed()) return predict_command(arguments);
  if (tune.parsed()) return tune_command(arguments);
  if (link.parsed()) return link_command(arguments);
  if (curves.parsed()) return curves_command(arguments);
  if (calibrate.parsed()) return calibrate_command(arguments);
  return run.parsed() ? run_command(arguments) : check_command(arguments);
}

int fail(const char* message, int status) {
  say(stderr, "error: {}\n", message);
  abort_mpi(status);
  return status;
}

}  // namespace
}  // namespace ltemimo::cli

int main(int argc, char** argv) {
  using namespace ltemimo::cli;
  // A closed pipe or a limit on file sizes then fails one write, and does not end a run whose results are still due.
  for (const int signal : {SIGPIPE, SIGXFSZ}) std::signal(signal, SIG_IGN);
  try {
    if (const auto status = ltemimo::serve_stream_probe()) return *status;
    const int status = dispatch(argc, argv);
    leave_mpi(status);
    return status;
  } catch (const ltemimo::InputError& error) {
    return fail(error.what(), exit_status::bad_input);
  } catch (const ltemimo::NoGpuError& error) {
    return fail(error.what(), exit_status::needs_gpu);
  } catch (const std::bad_alloc&) {
    return fail(
        "The host ran out of memory. Lower users.count, channel.explicit_links or the traffic's max_queued_packets.",
        exit_status::failure);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_status::failure);
  }
}
