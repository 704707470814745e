// Chrome's trace event format. A pool is a process. Each stream has a thread for its jobs, with the device's stages
// inside them, and one for the enqueue calls, which need not end before those stages begin.

#include <fmt/format.h>

#include <algorithm>
#include <ltemimo/timing.hpp>
#include <nlohmann/json.hpp>

#include "core/host/text.hpp"
#include "output/output_directory.hpp"

namespace ltemimo {
namespace {

int job_track(int stream) { return 2 * stream + 1; }
int enqueue_track(int stream) { return 2 * stream + 2; }

class Trace {
 public:
  explicit Trace(TimePoint origin) : origin_{origin} {}

  void name(const char* what, int pool, int track, const std::string& name) {
    add(fmt::format(R"({{"ph":"M","name":"{}","pid":{},"tid":{},"args":{{"name":{}}}}})", what, pool + 1,
                    thread(pool, track), nlohmann::json(to_valid_utf8(name)).dump()));
  }

  void slice(const LoggedJob& job, int track, const char* name, TimePoint begin, TimePoint end) {
    using Microseconds = std::chrono::duration<double, std::micro>;
    add(fmt::format(R"({{"ph":"X","name":"{}","pid":{},"tid":{},"ts":{:.3f},"dur":{:.3f},"args":{{"number":{}}}}})",
                    name, job.pool + 1, thread(job.pool, track), Microseconds{begin - origin_}.count(),
                    Microseconds{end - begin}.count(), job.number));
  }

  [[nodiscard]] std::string json() const { return "{\"traceEvents\":[" + events_ + "\n]}\n"; }

 private:
  /// Perfetto takes thread ids to be unique across processes.
  static int thread(int pool, int track) { return 10'000 * (pool + 1) + track; }

  void add(const std::string& event) { events_ += (events_.empty() ? "\n" : ",\n") + event; }

  TimePoint origin_;
  std::string events_;
};

}  // namespace

void write_timeline(const Timeline& timeline, const std::filesystem::path& path) {
  TimePoint origin = TimePoint::max();
  for (const LoggedJob& job : timeline.jobs) origin = std::min(origin, job.times.launched);
  Trace trace{origin};
  for (int pool = 0; pool < std::ssize(timeline.pools); ++pool) {
    for (int stream = 0; stream < timeline.pools[pool].streams; ++stream) {
      if (stream == 0) trace.name("process_name", pool, job_track(0), timeline.pools[pool].name);
      trace.name("thread_name", pool, job_track(stream), fmt::format("stream {}", stream));
      trace.name("thread_name", pool, enqueue_track(stream), fmt::format("stream {}, enqueue calls", stream));
    }
  }
  for (const LoggedJob& job : timeline.jobs) {
    const JobTimes& t = job.times;
    const int track = job_track(job.stream);
    trace.slice(job, track, "job", t.launched, t.finished);
    trace.slice(job, enqueue_track(job.stream), "enqueue", t.launched, t.enqueued);
    if (!t.device) continue;
    const DeviceTimes& d = *t.device;
    if (t.enqueued < d.started) trace.slice(job, track, "queue", t.enqueued, d.started);
    trace.slice(job, track, "upload", d.started, d.uploaded);
    trace.slice(job, track, "kernels", d.uploaded, d.computed);
    trace.slice(job, track, "download", d.computed, d.downloaded);
    trace.slice(job, track, "callback", d.downloaded, t.finished);
  }
  write_single_file(path, SingleFile::timeline, trace.json());
}

}  // namespace ltemimo
