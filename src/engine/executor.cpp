#include "engine/executor.hpp"

namespace ltemimo {

JobLog make_job_log(const Workload& workload, PerDirection<int> streams, const EngineOptions& options) {
  for (const Direction direction : directions) {
    if (!workload.shapes[direction]) streams[direction] = 0;
  }
  return JobLog{{{"Downlink", streams.downlink}, {"Uplink", streams.uplink}, {"Fading", 1}}, options.timeline_jobs};
}

void log_job(JobLog& log, const Job& job, int stream, const JobTimes& times) {
  if (job.timed) log.record({static_cast<int>(job.queue), stream, job.tti, times});
}

JobTiming summarise(const JobLog& log) {
  const auto timing = [&](Queue queue) { return log.timing(static_cast<int>(queue)); };
  return {timing(Queue::downlink), timing(Queue::uplink), timing(Queue::fading), log.timeline()};
}

}  // namespace ltemimo
