#pragma once

// Streams, events, launches, and each way to wait or to ask.

#include <atomic>
#include <thread>

#include "cuda/probes/calls/tour.cuh"

namespace calls {

inline void stream_life(Tour& tour) {
  cudaStream_t made[3] = {};
  TIME(cudaStreamCreate, &made[0]);
  TIME(cudaStreamCreateWithFlags, &made[1], cudaStreamNonBlocking);
  TIME(cudaStreamCreateWithPriority, &made[2], cudaStreamNonBlocking, -1);
  int number = 0;
  unsigned flags = 0;
  unsigned long long id = 0;
  cudaStreamAttrValue value{};
  TIME(cudaStreamGetPriority, made[2], &number);
  TIME(cudaStreamGetFlags, made[1], &flags);
  TIME(cudaStreamGetId, made[1], &id);
  TIME(cudaStreamGetAttribute, made[1], cudaStreamAttributeSynchronizationPolicy, &value);
  value.syncPolicy = cudaSyncPolicyAuto;
  TIME(cudaStreamSetAttribute, made[1], cudaStreamAttributeSynchronizationPolicy, &value);
  TIME(cudaStreamCopyAttributes, made[0], made[1]);
#if CUDART_VERSION >= 12080
  TIME(cudaStreamGetDevice, made[1], &number);
#endif
  for (cudaStream_t each : made) TIME(cudaStreamDestroy, each);
}

inline void events(Tour& tour) {
  cudaEvent_t timed[2] = {};
  cudaEvent_t untimed = nullptr;
  float ms = 0;
  for (cudaEvent_t& each : timed) TIME(cudaEventCreate, &each);
  TIME(cudaEventCreateWithFlags, &untimed, cudaEventDisableTiming);
  TIME_AS("with timing", cudaEventRecord, timed[0], tour.stream);
  TIME(cudaEventRecordWithFlags, timed[1], tour.stream, cudaEventRecordDefault);
  TIME(cudaEventRecord, untimed, tour.stream);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  TIME(cudaEventQuery, untimed);
  TIME(cudaEventSynchronize, untimed);
  TIME(cudaEventElapsedTime, &ms, timed[0], timed[1]);
  for (cudaEvent_t each : {timed[0], timed[1], untimed}) TIME(cudaEventDestroy, each);
}

inline void waits(Tour& tour) {
  TIME(cudaStreamQuery, tour.stream);
  TIME(cudaStreamSynchronize, tour.stream);
  TIME(cudaDeviceSynchronize);
  launch_nothing(tour, tour.stream);
  TIME_AS("after a kernel", cudaStreamSynchronize, tour.stream);
  launch_nothing(tour, tour.stream);
  TIME_AS("after a kernel", cudaDeviceSynchronize);
  launch_nothing(tour, tour.stream);
  UNTIMED(cudaEventRecord, tour.event, tour.stream);
  TIME_AS("after a kernel", cudaEventSynchronize, tour.event);
}

inline void waits_between_streams(Tour& tour) {
  int us = 300;
  void* arguments[] = {&us};
  UNTIMED(cudaLaunchKernel, address_of(run_for), 1, 1, arguments, 0, tour.stream);
  store<<<1, 1, 0, tour.stream>>>(tour.device, ++tour.pageable[0]);
  UNTIMED(cudaEventRecord, tour.event, tour.stream);
  TIME_AS("while busy", cudaStreamQuery, tour.stream);
  TIME_AS("while busy", cudaEventQuery, tour.event);
  TIME(cudaStreamWaitEvent, tour.other_stream, tour.event, 0);
  UNTIMED(cudaMemcpyAsync, tour.pinned, tour.device, sizeof(int), cudaMemcpyDeviceToHost, tour.other_stream);
  UNTIMED(cudaStreamSynchronize, tour.other_stream);
  Tour::expect(tour.pinned[0] == tour.pageable[0], "A stream did not wait for the event of cudaStreamWaitEvent.");
}

inline void launches(Tour& tour) {
  const cudaLaunchConfig_t config{1, 1, 0, tour.stream, nullptr, 0};
  launch_nothing(tour, tour.stream);
  TIME(cudaLaunchKernel, address_of(do_nothing), 1, 1, nullptr, 0, tour.stream);
  TIME(cudaLaunchKernelExC, &config, address_of(do_nothing), nullptr);
  TIME_AS("on the default stream", cudaLaunchKernel, address_of(do_nothing), 1, 1, nullptr, 0, cudaStreamLegacy);
  TIME_AS("on the thread's own stream", cudaLaunchKernel, address_of(do_nothing), 1, 1, nullptr, 0,
          cudaStreamPerThread);
}

inline void cooperative_launches(Tour& tour) {
  launch_nothing(tour, tour.stream);
  TIME(cudaLaunchCooperativeKernel, address_of(do_nothing), 1, 1, nullptr, 0, tour.stream);
}

inline void host_functions(Tour& tour) {
  TIME(cudaLaunchHostFunc, tour.stream, on_host, nullptr);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  const cudaStreamCallback_t callback = [](cudaStream_t, cudaError_t, void*) {};
  TIME(cudaStreamAddCallback, tour.stream, callback, nullptr, 0);
}

/// The threads begin together, so that they meet at the driver's locks.
inline void host_threads(Tour& tour) {
  constexpr int threads = 4;
  constexpr int jobs = 32;
  static cudaStream_t streams[threads];
  for (cudaStream_t& each : streams) {
    if (each == nullptr) UNTIMED(cudaStreamCreateWithFlags, &each, cudaStreamNonBlocking);
  }
  std::atomic<int> ready{0};
  double us[threads] = {};
  cudaError_t statuses[threads] = {};
  std::vector<std::thread> all;
  for (int i = 0; i < threads; ++i) {
    all.emplace_back([&, i] {
      statuses[i] = cudaSetDevice(0);
      for (++ready; ready < threads;) std::this_thread::yield();
      const Clock::time_point start = Clock::now();
      for (int job = 0; job < jobs && statuses[i] == cudaSuccess; ++job)
        statuses[i] = cudaLaunchKernel(address_of(do_nothing), 1, 1, nullptr, 0, streams[i]);
      us[i] = microseconds_since(start) / jobs;
    });
  }
  for (std::thread& each : all) each.join();
  constexpr const char* row = "cudaLaunchKernel, from four threads";
  for (const cudaError_t status : statuses) Tour::require(row, status);
  tour.add(row, *std::max_element(us, us + threads));
}

}  // namespace calls
