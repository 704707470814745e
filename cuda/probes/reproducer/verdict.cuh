#pragma once

#include <cstdio>
#include <cstdlib>
#include <map>
#include <string>

using Figures = std::map<std::string, double>;

[[noreturn]] void reproduced(const std::string& how) {
  std::printf("REPRODUCED: %s\n", how.c_str());
  std::fflush(stdout);
  std::_Exit(1);  // An orderly exit would wait for a stream that hangs.
}

void require(cudaError_t status, const char* action) {
  if (status == cudaErrorMemoryAllocation) {
    std::printf("The GPU is out of memory, so nothing was shown.\n");
    std::exit(4);
  }
  if (status != cudaSuccess) reproduced(std::string{"CUDA failed while "} + action + ": " + cudaGetErrorString(status));
}

void print_gpu() {
  int count = 0;
  int driver_version = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  cudaDriverGetVersion(&driver_version);
  if (status == cudaErrorNoDevice || status == cudaErrorStubLibrary ||
      (status == cudaErrorInsufficientDriver && driver_version == 0)) {
    std::printf("There is no GPU to run on: %s\n", cudaGetErrorString(status));
    std::exit(77);
  }
  require(status, "counting the GPUs");
  cudaDeviceProp properties{};
  require(cudaGetDeviceProperties(&properties, 0), "reading the GPU's properties");
  std::printf("%s\n", properties.name);
}

int conclude(const Figures& figures) {
  if (const auto found = figures.find(figure); found != figures.end()) {
    std::printf("%s is %.4g, and the limit is %.4g.\n", figure, found->second, limit);
    if (more_is_worse ? found->second > limit : found->second < limit) reproduced("it is beyond the limit.");
  }
  std::printf("Not reproduced.\n");
  return 0;
}
