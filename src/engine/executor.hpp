#pragma once

#include <cstddef>
#include <functional>
#include <ltemimo/results.hpp>
#include <memory>
#include <optional>
#include <span>

#include "phy/scene.hpp"

namespace ltemimo {

/// The three kinds of job. Those of one kind may run at once and finish in any order, like those of different kinds.
enum class Queue { downlink, uplink, fading };
inline constexpr int queue_count = 3;

constexpr Queue queue_of(Direction direction) {
  return direction == Direction::downlink ? Queue::downlink : Queue::uplink;
}

/// Host buffers of the sizes that the `Workload` gives. They and this object stay put from `submit` until `wait`
/// returns.
struct Job {
  Queue queue = Queue::downlink;
  std::span<std::byte> input{};
  std::span<std::byte> output{};
  Tti tti = 0;         ///< The first, for the fading.
  bool timed = false;  ///< Whether it is logged.
};

/// What a back end prepares for.
struct Workload {
  const Scene& scene;
  PerDirection<std::optional<JobShape>> shapes;  ///< Unset if the direction is off.
  int max_samples;                               ///< In each direction of a fading job.

  [[nodiscard]] std::size_t fading_input_bytes() const { return directions.size() * fading_list_bytes(max_samples); }
};

/// With a pool for each `Queue`.
[[nodiscard]] JobLog make_job_log(const Workload& workload, PerDirection<int> streams, const EngineOptions& options);

/// Does nothing unless the job is timed.
void log_job(JobLog& log, const Job& job, int stream, const JobTimes& times);

[[nodiscard]] JobTiming summarise(const JobLog& log);

/// A back end. It knows nothing of the order that jobs need: whoever submits a job has waited for those it depends on.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Whether its jobs need none of the pool's threads, so that it may be called while they do other work.
  [[nodiscard]] virtual bool runs_by_itself() const { return false; }

  virtual void submit(const Job& job) = 0;

  /// Returns when the job's output is there; at once, if it has been waited for before or was never submitted.
  virtual void wait(const Job& job) = 0;

  /// Takes in what has changed in the scene. Every job must have been waited for.
  virtual void refresh(const Changes& changes) = 0;

  /// The timed jobs that have been waited for.
  [[nodiscard]] virtual const JobLog& log() const = 0;
};

/// The scene and the pool outlive the executor.
using ExecutorFactory = std::function<std::unique_ptr<Executor>(const Workload&, const EngineOptions&, ThreadPool&)>;

}  // namespace ltemimo
