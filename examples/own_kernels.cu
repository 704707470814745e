// The stream pool and its timing with a kernel of your own, and none of the radio. Usage: own_kernels [TIMELINE.json]

#include <algorithm>
#include <cstdio>
#include <ltemimo/streams.hpp>

constexpr int count = 1 << 16;
constexpr int jobs = 2000;

__global__ void square(const int* input, int* output) {
  const unsigned i = blockIdx.x * blockDim.x + threadIdx.x;
  output[i] = input[i] * input[i];
}

int main(int argc, char** argv) try {
  ltemimo::StreamPool pool{{.name = "Squares",
                            .streams = 4,
                            .input_bytes = count * sizeof(int),
                            .output_bytes = count * sizeof(int),
                            .timing = ltemimo::TimingLevel::detailed},
                           [](const ltemimo::StreamContext& job) {
                             square<<<count / 256, 256, 0, job.stream>>>(reinterpret_cast<int*>(job.input),
                                                                         reinterpret_cast<int*>(job.output));
                             return cudaGetLastError();
                           }};
  ltemimo::JobLog log{{{"Squares", pool.size()}}, jobs};

  for (int job = 0; job < jobs + pool.size(); ++job) {
    const int stream = job % pool.size();
    if (pool.busy(stream)) {
      const int done = job - pool.size();
      log.record({.stream = stream, .number = done, .times = pool.wait(stream)});
      if (reinterpret_cast<const int*>(pool.output(stream).data())[count - 1] != done * done) return 1;
    }
    if (job >= jobs) continue;
    std::fill_n(reinterpret_cast<int*>(pool.input(stream).data()), count, job);
    pool.launch(stream);
  }

  const ltemimo::StreamTiming all = log.timing(0).overall;
  std::printf("%.0f jobs a second, %.1f at once. A job takes %.0f us, and %.0f at the 99th percentile.\n",
              all.jobs_per_s, all.overlap, all.total.p50_us, all.total.p99_us);
  std::printf("Medians, us: enqueue %.1f, queue %.1f, upload %.1f, kernels %.1f, download %.1f, callback %.1f\n",
              all.enqueue.p50_us, all.queue.p50_us, all.upload.p50_us, all.kernels.p50_us, all.download.p50_us,
              all.callback.p50_us);
  if (argc > 1) ltemimo::write_timeline(log.timeline(), argv[1]);
} catch (const ltemimo::NoGpuError& error) {
  std::puts(error.what());
  return 77;
}
