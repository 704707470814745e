// Two sets of streams, "downlink" and "uplink", take jobs in turn. A job is an upload, four kernels, a download and a
// host function. Each stream has one job in flight. A TTI is one job for each set that runs.

#include <atomic>
#include <chrono>
#include <thread>

#include "cuda/probes/reproducer/verdict.cuh"
#include "cuda/probes/synthetic.cuh"

using Clock = std::chrono::steady_clock;

std::atomic<long> jobs_done{0};

double microseconds(Clock::duration time) { return std::chrono::duration<double, std::micro>{time}.count(); }

double quantile(std::vector<double> values, double fraction) {
  std::sort(values.begin(), values.end());
  return values[static_cast<std::size_t>(fraction * static_cast<double>(values.size() - 1))];
}

struct Times {
  std::vector<double> enqueue_us;
  std::vector<double> latency_us;
  Intervals kernels_ns;
};

class Stream {
 public:
  void create(int direction) {
    direction_ = direction;
    require(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "creating a stream");
    require(cudaMallocHost(&host_input_, upload_bytes[direction]), "allocating");
    require(cudaMallocHost(&host_output_, download_bytes[direction]), "allocating");
    require(cudaMalloc(&input_, upload_bytes[direction]), "allocating");
    require(cudaMalloc(&output_, download_bytes[direction]), "allocating");
    if (!graphs) return;
    cudaGraph_t graph = nullptr;
    require(cudaStreamBeginCapture(stream_, cudaStreamCaptureModeThreadLocal), "capturing a graph");
    enqueue();
    require(cudaStreamEndCapture(stream_, &graph), "capturing a graph");
    require(cudaGraphInstantiateWithFlags(&graph_, graph, 0), "instantiating a graph");
  }

  void launch() {
    *host_input_ = ++launches_;
    launched_ = Clock::now();
    graphs ? require(cudaGraphLaunch(graph_, stream_), "launching a graph") : enqueue();
    enqueued_ = Clock::now();
    busy_ = true;
  }

  void wait(Times& times) {
    if (!std::exchange(busy_, false)) return;
    if (polling) {
      while (cudaStreamQuery(stream_) == cudaErrorNotReady) {
      }
      finished_ = Clock::now();
    } else {
      while (callbacks_ < launches_) {
      }
      if (callbacks_ > launches_) reproduced("a callback fired twice.");
    }
    if (kernel_us > 0 && host_output_->value != value_after_four_kernels(launches_))
      reproduced("a job's result is wrong.");
    if (kernel_us > 0) host_output_->append_to(times.kernels_ns);
    times.enqueue_us.push_back(microseconds(enqueued_ - launched_));
    times.latency_us.push_back(microseconds(finished_ - launched_));
    ++jobs_done;
  }

 private:
  void enqueue() {
    require(cudaMemcpyAsync(input_, host_input_, upload_bytes[direction_], cudaMemcpyHostToDevice, stream_),
            "uploading");
    require(launch_four_kernels(stream_, input_, output_, kernel_us), "launching kernels");
    require(cudaMemcpyAsync(host_output_, output_, download_bytes[direction_], cudaMemcpyDeviceToHost, stream_),
            "downloading");
    if (!polling) require(cudaLaunchHostFunc(stream_, &called_back, this), "enqueueing a callback");
  }

  static void called_back(void* self) {
    static_cast<Stream*>(self)->finished_ = Clock::now();
    ++static_cast<Stream*>(self)->callbacks_;
  }

  int direction_ = 0;
  cudaStream_t stream_ = nullptr;
  cudaGraphExec_t graph_ = nullptr;
  unsigned* host_input_ = nullptr;
  Stamps* host_output_ = nullptr;
  void* input_ = nullptr;
  void* output_ = nullptr;
  bool busy_ = false;
  unsigned launches_ = 0;
  std::atomic<unsigned> callbacks_{0};
  Clock::time_point launched_, enqueued_, finished_;
};

Stream pools[2][streams];

Figures run(int directions, int ttis) {
  Times times;
  const Clock::time_point start = Clock::now();
  for (int tti = 0; tti < ttis + streams; ++tti) {
    for (int direction = 0; direction < 2; ++direction) {
      if (directions != 2 && directions != direction) continue;
      pools[direction][tti % streams].wait(times);
      if (tti < ttis) pools[direction][tti % streams].launch();
    }
  }
  return {{"tti_us", microseconds(Clock::now() - start) / ttis}, {"enqueue_p50_us", quantile(times.enqueue_us, 0.5)},
          {"enqueue_p99_us", quantile(times.enqueue_us, 0.99)},  {"p50_us", quantile(times.latency_us, 0.5)},
          {"p99_us", quantile(times.latency_us, 0.99)},          {"overlap", mean_overlap(times.kernels_ns)}};
}

void watch_for_hang() {
  for (long seen = -1; seen != jobs_done;) {
    seen = jobs_done;
    std::this_thread::sleep_for(std::chrono::seconds{seen == 0 ? 20 : 3});
  }
  reproduced("jobs have stopped ending. This is a hang, or a lost callback.");
}

int main() {
  std::thread{watch_for_hang}.detach();
  print_gpu();
  for (int direction = 0; direction < 2; ++direction) {
    for (Stream& stream : pools[direction]) stream.create(direction);
  }
  run(2, 4 * streams);  // To warm up.
  Figures figures[3];
  for (int directions = 0; directions < 3; ++directions) {
    figures[directions] = run(directions, kernel_us > 100 ? 100 : 2000);
  }
  std::printf("%-16s%12s%12s%12s\n", "", "downlink", "uplink", "interleaved");
  for (const auto& [name, value] : figures[0])
    std::printf("%-16s%12.1f%12.1f%12.1f\n", name.c_str(), value, figures[1][name], figures[2][name]);
  const double cost = figures[2]["tti_us"] / (figures[0]["tti_us"] + figures[1]["tti_us"]);
  std::printf("Interleaving costs %.2f times the sum of the directions.\n", cost);
  figures[traffic]["interleaving"] = cost;
  return conclude(figures[traffic]);
}
