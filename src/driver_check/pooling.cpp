// One baseline from several recordings.

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "driver_check/recording.hpp"

namespace ltemimo {
namespace driver_check {
namespace {

/// A setting in which they differ lists its values.
std::map<std::string, std::string> joint_environment(std::span<const StreamRecording> recordings) {
  std::map<std::string, std::string> joint;
  for (const StreamRecording& each : recordings) joint.merge(std::map{each.data().environment});
  for (auto& [key, text] : joint) {
    std::set<std::string> values;
    for (const StreamRecording& each : recordings)
      values.insert(each.data().environment.contains(key) ? each.data().setting(key) : "not set");
    text = fmt::format("{}", fmt::join(values, " or "));
  }
  return joint;
}

}  // namespace
}  // namespace driver_check

StreamRecording pool_streams(std::span<const StreamRecording> recordings) {
  using driver_check::Recording;
  if (recordings.empty()) throw InputError{"There is no recording to pool."};
  if (recordings.size() == 1) return recordings.front();
  const Recording& first = recordings.front().data();
  const auto pool = std::make_shared<Recording>();
  pool->matrix = first.matrix;
  pool->program = first.program;
  pool->recorded_at = first.recorded_at;
  for (std::size_t i = 0; i < recordings.size(); ++i) {
    const Recording& each = recordings[i].data();
    for (const std::string& problem : {lack_of_samples(each, "recording"), mismatch(first, each)}) {
      if (!problem.empty())
        throw InputError{fmt::format("Recording {} cannot be pooled with the others. {}", i + 1, problem)};
    }
    pool->add(each);
    pool->pooled.insert(pool->pooled.end(), each.pooled.begin(), each.pooled.end());
    if (each.pooled.empty()) pool->pooled.push_back(each.processes);
  }
  if (pool->processes > driver_check::max_processes)
    throw InputError{fmt::format("The recordings have {} processes, and a baseline takes {}. Leave some out.",
                                 pool->processes, driver_check::max_processes)};
  std::erase_if(pool->host, [&](const auto& figure) { return std::ssize(figure.second) < pool->processes; });
  pool->environment = driver_check::joint_environment(recordings);
  return StreamRecording{pool};
}

}  // namespace ltemimo
