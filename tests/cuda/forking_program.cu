// Usage: forking_program [KERNEL_US [LAUNCHES]]
// A program of three processes to watch. Each runs kernels of a known length on four streams, and waits for each round.

#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>

#include "cuda/probes/gpu_clock.cuh"

__global__ void run_for(int us) {
  for (const unsigned long long begin_ns = gpu_clock_ns(); gpu_clock_ns() - begin_ns < 1000ULL * us;) {
  }
}

int work(int kernel_us, int launches) {
  cudaStream_t streams[4] = {};
  cudaEvent_t event = nullptr;
  for (cudaStream_t& stream : streams) cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
  cudaEventCreateWithFlags(&event, cudaEventDisableTiming);
  for (int launch = 1; launch <= launches; ++launch) {
    run_for<<<1, 1, 0, streams[(launch - 1) / 4 % 4]>>>(kernel_us);
    if (launch % 16 != 0) continue;
    cudaEventRecord(event, streams[0]);
    cudaDeviceSynchronize();
  }
  return cudaDeviceSynchronize() == cudaSuccess ? 0 : 1;
}

int main(int argc, char** argv) {
  for (int child = 0; child < 3; ++child) {
    if (fork() == 0) return work(argc > 1 ? std::atoi(argv[1]) : 100, argc > 2 ? std::atoi(argv[2]) : 800);
  }
  int failures = 0;
  for (int status = 0; wait(&status) > 0;) failures += status == 0 ? 0 : 1;
  return failures;
}
