#include "cuda/probes/probe.hpp"

#include <memory>

#include "cuda/cuda_executor.hpp"
#include "cuda/interrupt_core.hpp"
#include "cuda/probes/callback_order.hpp"
#include "cuda/probes/calls.hpp"
#include "cuda/probes/card.hpp"
#include "cuda/probes/case_runner.hpp"
#include "cuda/probes/kernels.hpp"
#include "cuda/probes/replay.hpp"
#include "cuda/watcher/watcher.hpp"

namespace ltemimo::cuda {
namespace {

using driver_check::Case;
using driver_check::loading_time;
using driver_check::Recording;
using driver_check::Work;

class Stopwatch {
 public:
  /// Since the last lap, as one process's sample.
  std::vector<double> lap_ms() {
    const TimePoint start = std::exchange(start_, TimePoint::clock::now());
    return {std::chrono::duration<double, std::milli>{start_ - start}.count()};
  }

 private:
  TimePoint start_ = TimePoint::clock::now();
};

PerDirection<ProbeJob> synthetic_jobs(Work work) {
  return {synthetic_job(Direction::downlink, work), synthetic_job(Direction::uplink, work)};
}

void run_matrix(driver_check::ProbeSender& sender, Recording& sample) {
  std::unique_ptr<Replay> replay;
  std::unique_ptr<CaseRunner> runner;
  for (const Case& each : driver_check::matrix()) {
    if (each.work == Work::real && !replay) {
      sender.begin("recording grants", loading_time);
      replay = std::make_unique<Replay>();
    }
    sender.begin(each.id());
    if (!runner || !runner->serves(each)) {
      // The old streams go first, so that the new ones do not share hardware queues with them.
      runner.reset();
      runner = std::make_unique<CaseRunner>(each, each.work == Work::real ? replay->jobs() : synthetic_jobs(each.work));
    }
    sample.cases[each.id()] = runner->run(each);
  }
}

void run_calls(driver_check::ProbeSender& sender, Recording& sample) {
  const TourFindings found = make_tour([&](const std::string& activity) {
    activity.starts_with("timing") ? sender.begin(activity) : sender.begin(activity, loading_time);
  });
  if (!found.wrong_result.empty()) throw ProbeFault{StreamCause::wrong_results, found.wrong_result};
  constexpr const char* action = "making its calls one by one";
  require(cudaDeviceSynchronize(), action);
  // On a full GPU, calls fail through no fault of the driver's.
  if (std::size_t free_bytes = 0, all_bytes = 0;
      !found.failures.empty() && cudaMemGetInfo(&free_bytes, &all_bytes) == cudaSuccess && free_bytes < (64 << 20))
    require(cudaErrorMemoryAllocation, action);
  for (const auto& [row, us] : found.call_us) sample.tables[driver_check::call_time.key][row] = {us};
  for (const auto& [key, value] : found.figures) sample.upkeep[key] = {value};
  sample.failed_calls = found.failures;
}

void measure(driver_check::ProbeSender& sender, Recording& sample, bool card_only) {
  sender.begin("running the first job", loading_time);
  Stopwatch stopwatch;
  // It also keeps the driver from handing its blocks of small allocations back after each case.
  const StreamPool first =
      make_pool(Direction::downlink, synthetic_job(Direction::downlink, Work::empty), {.streams = 1});
  sample.cold_start["first_job_ms"] = stopwatch.lap_ms();

  sender.begin("measuring the card", loading_time);
  for (const auto& [key, value] : measure_controls()) sample.controls[key] = {value};
  sample.card = card_state();
  if (card_only) return sample.cold_start.clear();

  sender.begin("checking callbacks");
  for (const LaunchMode launch : {LaunchMode::single, LaunchMode::graph}) check_callback_order(launch);
  if (const std::optional<VacatedCore> vacated = vacate_interrupt_core(2)) bar_from_core(0, vacated->core);
  run_matrix(sender, sample);
  run_calls(sender, sample);
}

}  // namespace

std::string watcher_path() {
#ifdef LTEMIMO_WITH_WATCHER
  return std::filesystem::absolute(ltemimo_watcher_path());
#else
  return {};
#endif
}

void run_probe(driver_check::ProbeSender& sender, bool card_only) {
  Recording sample;
  sender.begin("starting CUDA", loading_time);
  Stopwatch stopwatch;
  sample.environment["gpu"] = device_name();
  sample.cold_start["driver_ms"] = stopwatch.lap_ms();
  require(cudaFree(nullptr), "creating a context");
  sample.cold_start["context_ms"] = stopwatch.lap_ms();
  sample.environment.merge(card_environment());
  {
    // A probe that hangs later has still said where.
    Recording first_word;
    first_word.environment = sample.environment;
    sender.send(first_word);
  }
  try {
    measure(sender, sample, card_only);
    sample.processes = 1;
    sender.begin("shutting down", loading_time);
    sender.send(sample);
  } catch (const ProbeFault& fault) {
    sender.send_fault(fault.cause, fault.what());
  } catch (const TimeoutError& error) {
    sender.send_fault(StreamCause::hang, error.what());
  } catch (const DeviceError& error) {
    if (error.code() == cudaErrorMemoryAllocation || is_toolkit_too_new(static_cast<cudaError_t>(error.code()))) throw;
    sender.send_fault(StreamCause::crash, error.what());
  }
}

}  // namespace ltemimo::cuda
