#pragma once

#include <string>

#include "engine/executor.hpp"

namespace ltemimo {

/// Each job is shared out over the pool, and is done when `submit` returns.
[[nodiscard]] std::unique_ptr<Executor> make_cpu_executor(const Workload& workload, const EngineOptions& options,
                                                          ThreadPool& threads);

/// The same on other memory, such as one that holds copies as a GPU's does.
[[nodiscard]] std::unique_ptr<Executor> make_cpu_executor_in(std::unique_ptr<SceneMemory> memory,
                                                             const Workload& workload, const EngineOptions& options,
                                                             ThreadPool& threads);

/// The instruction set that it computes with.
[[nodiscard]] std::string cpu_instruction_set();

}  // namespace ltemimo
