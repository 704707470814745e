#include <spdlog/sinks/stdout_sinks.h>
#include <spdlog/spdlog.h>

#include <CLI/CLI.hpp>
#include <ltemimo/errors.hpp>
#include <ltemimo/logger.hpp>
#include <map>

#include "cli/commands.hpp"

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

/// What `run` and `check` share.
void add_scenario_options(CLI::App& command, Arguments& arguments) {
  command.option_defaults()->multi_option_policy(CLI::MultiOptionPolicy::TakeLast);
  command.add_option("SCENARIO", arguments.scenario, "A TOML scenario")->required()->type_name("FILE");
  command.add_option("--set", arguments.overrides, "Override a key of the scenario; may be repeated")
      ->type_name("KEY=VALUE")
      ->allow_extra_args(false)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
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

  EngineOptions& engine = arguments.engine;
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
  command.add_flag_callback(
      "--verbose", [] { set_logger(spdlog::stderr_logger_mt("ltemimo")); }, "Show the library's log");
}

int dispatch(int argc, char** argv) {
  CLI::App app{"Simulates the downlink and the uplink of an LTE network, with MIMO channel matrices.", "ltemimo"};
  app.set_version_flag("--version", version());
  app.require_subcommand(1);
  Arguments arguments;
  CLI::App& run = *app.add_subcommand("run", "Run a scenario and write its results");
  add_scenario_options(run, arguments);
  run.add_option("--out", arguments.out, "Where the results go; default: results/ and the scenario's file name")
      ->type_name("DIR");
  add_scenario_options(*app.add_subcommand("check", "Validate a scenario; print its sizes, assumed values and memory"),
                       arguments);
  try {
    app.parse(argc, argv);
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? exit_status::success : exit_status::bad_input;
  }
  return run.parsed() ? run_command(arguments) : check_command(arguments);
}

int fail(const char* message, int status) {
  std::fprintf(stderr, "error: %s\n", message);
  return status;
}

}  // namespace
}  // namespace ltemimo::cli

int main(int argc, char** argv) {
  using namespace ltemimo::cli;
  try {
    return dispatch(argc, argv);
  } catch (const ltemimo::InputError& error) {
    return fail(error.what(), exit_status::bad_input);
  } catch (const ltemimo::NoGpuError& error) {
    return fail(error.what(), exit_status::needs_gpu);
  } catch (const std::bad_alloc&) {
    return fail("The host ran out of memory. Lower users.count or channel.explicit_links.", exit_status::failure);
  } catch (const std::exception& error) {
    return fail(error.what(), exit_status::failure);
  }
}
