#include "cuda/interrupt_core.hpp"

#include <filesystem>
#include <fstream>
#include <string>

#include "core/interrupts.hpp"
#include "core/thread_pool.hpp"
#include "cuda/streams/resources.hpp"

namespace ltemimo::cuda {

std::optional<int> vacate_interrupt_core(int threads) {
  std::ifstream interrupts{"/proc/interrupts"};
  int core = most_interrupted_core(interrupts, "nvidia").value_or(-1);
  if (core < 0 || available_cores() < threads + 2) return std::nullopt;
  std::error_code ignored;
  for (const auto& thread : std::filesystem::directory_iterator{"/proc/self/task", ignored}) {
    if (std::string name; std::ifstream{thread.path() / "comm"} >> name && name.starts_with("cuda"))
      bar_from_core(std::stoi(thread.path().filename()), core);
  }
  // The one that runs host functions has no name of its own.
  const auto bar_itself = [](void* from) { bar_from_core(0, *static_cast<int*>(from)); };
  require(cudaLaunchHostFunc(cudaStreamPerThread, bar_itself, &core), "placing the callbacks' thread");
  require(cudaStreamSynchronize(cudaStreamPerThread), "placing the callbacks' thread");
  return core;
}

}  // namespace ltemimo::cuda
