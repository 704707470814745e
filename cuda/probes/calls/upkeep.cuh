#pragma once

// What a driver costs beside the time of its calls: the first launch, the CPU while it waits, and memory that grows.

#include <malloc.h>
#include <unistd.h>

#include <ctime>
#include <fstream>
#include <thread>

#include "cuda/probes/calls/tour.cuh"

namespace calls {

static __global__ void never_launched_before() {}

/// If the driver loads a kernel only once the GPU is idle, a program whose running kernel waits for it deadlocks.
inline void first_launch_beside_a_kernel(Tour& tour) {
  run_for<<<1, 1, 0, tour.other_stream>>>(20'000);
  const Clock::time_point start = Clock::now();
  UNTIMED(cudaLaunchKernel, address_of(never_launched_before), 1, 1, nullptr, 0, tour.stream);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  tour.figures["first_launch_beside_ms"] = microseconds_since(start) / 1000;
}

/// In three ways that leave the CPU free: on a blocking event, under the blocking flag, and asleep before a callback.
inline void cpu_while_waiting(Tour& tour) {
  constexpr int wait_us = 30'000;
  constexpr double least_pct = 10;  // Less is lost in the time that threads take to wake.
  const auto measure = [&](const char* key, const auto& wait) {
    run_for<<<1, 1, 0, tour.stream>>>(wait_us);
    const std::clock_t cpu_before = std::clock();
    const Clock::time_point start = Clock::now();
    wait();
    const double cpu_us = 1e6 * static_cast<double>(std::clock() - cpu_before) / CLOCKS_PER_SEC;
    tour.figures[key] = std::max(100 * cpu_us / microseconds_since(start), least_pct);
    UNTIMED(cudaStreamSynchronize, tour.stream);
  };
  cudaEvent_t event = nullptr;
  UNTIMED(cudaEventCreateWithFlags, &event, cudaEventBlockingSync | cudaEventDisableTiming);
  measure("event_wait_cpu_pct", [&] {
    UNTIMED(cudaEventRecord, event, tour.stream);
    UNTIMED(cudaEventSynchronize, event);
  });
  UNTIMED(cudaEventDestroy, event);
  measure("sleep_cpu_pct", [&] {
    UNTIMED(cudaLaunchHostFunc, tour.stream, on_host, nullptr);
    std::this_thread::sleep_for(std::chrono::microseconds{wait_us});
  });
  UNTIMED(cudaSetDeviceFlags, cudaDeviceScheduleBlockingSync);
  measure("stream_wait_cpu_pct", [&] { UNTIMED(cudaStreamSynchronize, tour.stream); });
  UNTIMED(cudaSetDeviceFlags, cudaDeviceScheduleAuto);
}

/// Makes and destroys all that a job can need.
inline void whole_job(Tour& tour) {
  cudaStream_t stream = nullptr;
  cudaEvent_t event = nullptr;
  cudaGraph_t graph = nullptr;
  cudaGraphExec_t made = nullptr;
  int* memory = nullptr;
  int* pinned = nullptr;
  UNTIMED(cudaStreamCreateWithFlags, &stream, cudaStreamNonBlocking);
  UNTIMED(cudaEventCreate, &event);
  UNTIMED(cudaMalloc, &memory, Tour::bytes);
  UNTIMED(cudaMallocHost, &pinned, Tour::bytes);
  UNTIMED(cudaMemcpyAsync, memory, tour.pageable.data(), Tour::bytes, cudaMemcpyHostToDevice, stream);
  UNTIMED(cudaMemsetAsync, memory, 0, Tour::bytes, stream);
  UNTIMED(cudaLaunchKernel, address_of(do_nothing), 1, 1, nullptr, 0, stream);
  UNTIMED(cudaStreamBeginCapture, stream, cudaStreamCaptureModeThreadLocal);
  store<<<1, 1, 0, stream>>>(memory, 1);
  UNTIMED(cudaStreamEndCapture, stream, &graph);
  UNTIMED(cudaGraphInstantiateWithFlags, &made, graph, 0);
  UNTIMED(cudaGraphLaunch, made, stream);
  UNTIMED(cudaMemcpyAsync, pinned, memory, Tour::bytes, cudaMemcpyDeviceToHost, stream);
  UNTIMED(cudaEventRecord, event, stream);
  UNTIMED(cudaStreamSynchronize, stream);
  UNTIMED(cudaGraphExecDestroy, made);
  UNTIMED(cudaGraphDestroy, graph);
  UNTIMED(cudaFreeHost, pinned);
  UNTIMED(cudaFree, memory);
  UNTIMED(cudaEventDestroy, event);
  UNTIMED(cudaStreamDestroy, stream);
}

inline void memory_growth(Tour& tour) {
  constexpr int jobs = 500;
  struct Use {
    double resident, heap, device;
  };
  const auto bytes_in_use = [&] {
    double pages = 0;
    std::ifstream{"/proc/self/statm"} >> pages >> pages;
    std::size_t free_bytes = 0;
    std::size_t all_bytes = 0;
    UNTIMED(cudaMemGetInfo, &free_bytes, &all_bytes);
    const struct mallinfo2 heap = mallinfo2();
    return Use{pages * getpagesize(), 1.0 * (heap.uordblks + heap.hblkhd), 1.0 * (all_bytes - free_bytes)};
  };
  for (int job = 0; job < jobs / 10; ++job) whole_job(tour);
  const Use before = bytes_in_use();
  for (int job = 0; job < jobs; ++job) whole_job(tour);
  const Use after = bytes_in_use();
  // The heap moves by some pages anyway, and the GPU's memory by blocks of 2 MiB.
  const double host_bytes = std::max({after.resident - before.resident, after.heap - before.heap, 256.0 * 1024});
  tour.figures["host_growth_kib"] = host_bytes / 1024 / jobs;
  tour.figures["device_growth_kib"] = std::max(after.device - before.device, 2048.0 * 1024) / 1024 / jobs;
}

}  // namespace calls
