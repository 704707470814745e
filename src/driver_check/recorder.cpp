#include "driver_check/recorder.hpp"

#include <fmt/chrono.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <fstream>
#include <ltemimo/engine.hpp>

#include "core/host/machine.hpp"
#include "core/host/text.hpp"
#include "core/require_range.hpp"
#include "driver_check/child_process.hpp"
#include "driver_check/host_controls.hpp"
#include "driver_check/probe_link.hpp"
#include "driver_check/watched_program.hpp"
#include "study/model_id.hpp"

namespace ltemimo::driver_check {
namespace {

std::map<std::string, std::string> host_environment() {
  utsname system{};
  uname(&system);
  std::map<std::string, std::string> found{{"ltemimo", version()},
                                           {"model", study::model_id()},
                                           {"kernel", fmt::format("{} {}", system.sysname, system.release)},
                                           {"cpu", system.machine},
                                           {"cpu_cores", std::to_string(allowed_cores())}};
  std::ifstream cpuinfo{"/proc/cpuinfo"};
  for (std::string line; std::getline(cpuinfo, line);) {
    if (line.starts_with("model name")) found["cpu"] = line.substr(std::min(line.find(':') + 2, line.size()));
  }
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    const std::size_t equals = text.find('=');
    if (text.starts_with("CUDA_")) found[text.substr(0, equals)] = text.substr(equals + 1);
  }
  return found;
}

/// Stops while the driver compiles kernels for a card that the build has no machine code for.
class ProbeClock {
 public:
  static constexpr std::chrono::milliseconds tick{250};

  [[nodiscard]] TimePoint now() const { return TimePoint::clock::now() - compiling_; }
  [[nodiscard]] TimePoint real(TimePoint time) const { return time + compiling_; }
  [[nodiscard]] std::chrono::duration<double> compiling() const { return compiling_; }

  void skip_tick() { compiling_ += tick; }

 private:
  std::chrono::milliseconds compiling_{0};
};

/// What one process found. One that is still answering at the deadline gives no sample, and no fault.
Recording take_sample(const std::vector<std::string>& command, std::string_view scope, ProbeClock& clock,
                      TimePoint deadline) {
  constexpr std::chrono::minutes longest_compile{10};
  ChildProcess child{command, {fmt::format("{}={}", probe_variable, scope)}, probe_descriptor};
  ProbeReceiver probe;
  const auto compiled_before = clock.compiling();
  TimePoint until = std::min(clock.now() + probe.patience, deadline);
  while (!probe.found.fault && !child.has_closed_pipe() && clock.now() < until) {
    if (const auto line = child.read_line(clock.real(std::min(clock.now() + ProbeClock::tick, until)))) {
      probe.receive(*line);
      until = std::min(clock.now() + probe.patience, deadline);
    } else if (probe.patience >= loading_time && clock.compiling() - compiled_before < longest_compile &&
               child.is_compiling()) {
      clock.skip_tick();
    }
  }
  if (const double seconds = (clock.compiling() - compiled_before).count(); seconds >= 1) {
    probe.found.card[compile_seconds] = {seconds};
    probe.found.cold_start.clear();
  }
  if (probe.found.fault) return probe.found;

  std::optional<Fault>& fault = probe.found.fault;
  if (const std::optional<std::string> ending = child.wait(clock.real(until))) {
    if (probe.found.processes == 0 || *ending != "status 0")
      fault = {StreamCause::crash, probe.activity, fmt::format("The process ended with {}.", *ending)};
  } else if (until < deadline) {
    fault = {StreamCause::hang, probe.activity, fmt::format("The process has not answered for {}.", probe.patience)};
  }
  if (probe.found.processes > 0) probe.found.host = measure_host();
  return probe.found;
}

Recording empty_recording() {
  Recording recording;
  recording.recorded_at = fmt::format("{:%FT%TZ}", fmt::gmtime(std::time(nullptr)));
  recording.environment = host_environment();
  return recording;
}

}  // namespace

Recording record(const std::vector<std::string>& command, const StreamRecordOptions& options) {
  require_range("The number of processes", options.processes, least_processes, max_processes);
  require_range("The time limit in seconds", options.time_limit.count(), 1, 86'400);
  ProbeClock clock;
  const TimePoint start = clock.now();
  Recording recording = empty_recording();
  for (int done = 0; done < options.processes && !recording.fault; ++done) {
    const auto elapsed = clock.now() - start;
    if (recording.processes < done || (done > 0 && elapsed + elapsed / done > options.time_limit)) break;
    if (options.on_progress && !options.on_progress({done, options.processes})) break;
    recording.add(take_sample(command, "all", clock, start + options.time_limit));
  }
  return recording;
}

Recording watch(const std::vector<std::string>& probe, const ProgramWatchOptions& options, const std::string& watcher) {
  if (options.command.empty() || options.command.front().empty()) throw InputError{"There is no program to watch."};
  require_range("The number of runs", options.runs, least_processes, max_processes);
  require_range("The time limit in seconds", options.time_limit.count(), 1, 86'400);
  Recording recording = empty_recording();
  // Its folder and its arguments stay out, since a recording gets passed on, and they may hold secrets.
  recording.program = to_valid_utf8(std::filesystem::path{options.command.front()}.filename());
  ProbeClock clock;
  for (int run = 0; run <= options.runs && !recording.fault; ++run) {
    if (options.on_progress && !options.on_progress({run, options.runs + 1})) break;
    // The card and the host are measured beside each run, to tell their changes from the driver's.
    Recording sample = take_sample(probe, card_only, clock, TimePoint::clock::now() + std::chrono::hours{1});
    if (!sample.fault && watcher.empty())
      throw DeviceError{"This ltemimo cannot watch a program, since it was built without the toolkit's CUPTI."};
    if (!sample.fault) sample.add(watch_once(options, watcher));
    if (run > 0 && !sample.fault) {
      recording.add(sample);
    } else {
      recording.environment.merge(sample.environment);
      recording.fault = sample.fault;
    }
  }
  return recording;
}

}  // namespace ltemimo::driver_check
