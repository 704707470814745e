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
  cudaDeviceProp properties{};
  if (const cudaError_t status = cudaGetDeviceProperties(&properties, 0); status != cudaSuccess) {
    std::printf("There is no GPU to run on: %s\n", cudaGetErrorString(status));
    std::exit(77);
  }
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
