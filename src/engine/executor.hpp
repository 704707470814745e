#pragma once

#include <cstddef>
#include <functional>
#include <ltemimo/results.hpp>
#include <memory>
#include <optional>
#include <span>

#include <vector>
#include "engine/job_layout.hpp"
#include "engine/readout.hpp"
#include "phy/scene.hpp"

namespace ltemimo {

class NetworkMac;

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

/// What a back end prepares for. One job does the work of every drop and carrier.
struct Workload {
  std::vector<std::vector<const Scene*>> scenes;     ///< [carrier][drop]
  PerDirection<std::optional<JobLayout>> layouts{};  ///< Unset if the direction is off.
  PerDirection<std::vector<NetworkMac*>> macs{};     ///< [drop], if the jobs run them.
  std::vector<int> max_samples{};                    ///< [carrier]: of one drop, in a fading job.

  [[nodiscard]] int drops() const { return static_cast<int>(scenes.front().size()); }
  [[nodiscard]] bool runs_mac(Direction direction) const { return !macs[direction].empty(); }

  // Of a direction that is on.
  [[nodiscard]] std::size_t input_bytes(Direction direction) const;
  [[nodiscard]] std::size_t output_bytes(Direction direction) const;

  /// The PHY's two buffers of a job that runs the MAC, one after the other. They stay with the back end.
  [[nodiscard]] std::size_t inner_bytes(Direction direction) const;
  [[nodiscard]] JobLayout::Buffers<std::byte*> buffers(Direction direction, std::byte* input, std::byte* output,
                                                       std::byte* inner) const;

  /// A fading job computes the same samples in both directions.
  [[nodiscard]] std::size_t fading_input_bytes() const { return drops() * fading_stride(); }
  [[nodiscard]] SampleList fading_list(std::byte* input, int carrier, int drop = 0) const;

 private:
  [[nodiscard]] std::size_t fading_stride() const;
};

/// With a pool for each `Queue`.
[[nodiscard]] JobLog make_job_log(const Workload& workload, PerDirection<int> streams, const EngineOptions& options);

/// Does nothing unless the job is timed.
void log_job(JobLog& log, const Job& job, int stream, const JobTimes& times);

[[nodiscard]] JobTiming summarise(const JobLog& log);

/// A back end. Whoever submits a job has waited for those it depends on, but for one thing: the back end starts a job's
/// MAC only after that of the queue's job before it.
class Executor {
 public:
  virtual ~Executor() = default;

  /// Whether its jobs need none of the pool's threads, so that it may be called while they do other work.
  [[nodiscard]] virtual bool runs_by_itself() const { return false; }

  virtual void submit(const Job& job) = 0;

  /// Returns when the job's output is there; at once, if it has been waited for before or was never submitted.
  virtual void wait(const Job& job) = 0;

  /// Has the MACs that the jobs run follow their news, if those are due in this TTI. Such MACs have no packets, and
  /// every job must have been waited for.
  virtual void follow_news(Tti now) = 0;

  /// Where it keeps the scenes and the MACs. To use it, every job must have been waited for.
  [[nodiscard]] virtual SceneMemory& memory() = 0;

  /// Null if that is the host's memory.
  [[nodiscard]] virtual Readout* readout() { return nullptr; }

  /// The timed jobs that have been waited for.
  [[nodiscard]] virtual JobLog& log() = 0;
};

/// The workload and the pool outlive the executor.
using ExecutorFactory = std::function<std::unique_ptr<Executor>(const Workload&, const EngineOptions&, ThreadPool&)>;

}  // namespace ltemimo
