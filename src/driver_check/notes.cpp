#include "driver_check/notes.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "core/host/text.hpp"
#include "core/statistics.hpp"
#include "driver_check/disturbance.hpp"

namespace ltemimo::driver_check {
namespace {

std::string shown(const Recording& recording, const std::string& key) {
  return recording.environment.contains(key) ? in_quotes(recording.setting(key)) : "not set";
}

void note_card(std::vector<std::string>& notes, const Recording& recording, const char* when) {
  if (const double others = card_reading(recording, "other_processes", 1); others > 0)
    notes.push_back(fmt::format("Other processes on the card {}: up to {}.", when, others));
  if (was_throttled(recording)) {
    notes.push_back(fmt::format("The card was throttled {}, to as little as {} MHz (NVML's reasons: {}).", when,
                                card_reading(recording, "sm_clock_mhz", 0),
                                card_reading(recording, "throttle_reasons", 1)));
  }
}

std::string cold_start(const Recording& recording) {
  const auto median = [&](const char* key) {
    return recording.cold_start.contains(key) ? quantile(recording.cold_start.at(key), 0.5) : 0;
  };
  return fmt::format("{:.0f} ms for the driver, {:.0f} for the context and {:.0f} for the first job",
                     median("driver_ms"), median("context_ms"), median("first_job_ms"));
}

}  // namespace

std::vector<std::string> notes_on(const Recording& recording, const Recording* baseline) {
  std::vector<std::string> notes{fmt::format("{} processes on {}, with driver {} and CUDA runtime {}.",
                                             recording.processes, shown(recording, "gpu"), shown(recording, "driver"),
                                             shown(recording, "runtime"))};
  auto keys = recording.environment;
  if (baseline != nullptr) keys.insert(baseline->environment.begin(), baseline->environment.end());
  for (const auto& entry : keys) {
    const std::string& key = entry.first;
    if (baseline == nullptr && key.starts_with("CUDA_"))
      notes.push_back(fmt::format("{} is {}.", key, shown(recording, key)));
    if (baseline != nullptr && key != "model" && key != "card" &&
        (baseline->setting(key) != recording.setting(key) || shown(*baseline, key) != shown(recording, key)))
      notes.push_back(fmt::format("{} was {}, and is {}.", key, shown(*baseline, key), shown(recording, key)));
  }
  if (baseline != nullptr && baseline->environment.contains("card") && !is_of_same_card(*baseline, recording))
    notes.emplace_back("The baseline is from another card, so costly calls must slow by more.");
  if (baseline != nullptr && baseline->program != recording.program)
    notes.push_back(
        fmt::format("The program was {}, and is {}.", in_quotes(baseline->program), in_quotes(recording.program)));
  if (baseline != nullptr && !recording.tables.empty() && baseline->tables.empty())
    notes.emplace_back(
        "The baseline has no single calls, CPU use or memory growth. Record it again to have them judged.");
  if (recording.program.empty()) {
    for (const auto& [row, error] : recording.failed_calls)
      notes.push_back(fmt::format("{} fails with {}.", row, error));
  }
  if (const double seconds = card_reading(recording, compile_seconds, 1); seconds > 0)
    notes.push_back(
        fmt::format("The driver first compiled kernels for {:.0f} s, which the time limit leaves out.", seconds));
  if (baseline != nullptr && recording.program.empty() && !have_same_kernels(*baseline, recording))
    notes.emplace_back(
        "The baseline is from another build of the simulator, so the cases with its kernels are left out.");
  if (baseline != nullptr && !baseline->pooled.empty())
    notes.push_back(fmt::format("The baseline pools {} recordings.", baseline->pooled.size()));
  note_card(notes, recording, "during the recording");
  if (baseline != nullptr) note_card(notes, *baseline, "during the baseline");
  if (!recording.cold_start.empty()) notes.push_back(fmt::format("A cold start takes {}.", cold_start(recording)));
  if (baseline != nullptr && !baseline->cold_start.empty())
    notes.push_back(fmt::format("The baseline's took {}.", cold_start(*baseline)));
  return notes;
}

}  // namespace ltemimo::driver_check
