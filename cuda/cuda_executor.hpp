#pragma once

// The CUDA back end's face to the rest. A build without CUDA has these too, and they throw `NoGpuError`.

#include <string>

#include "engine/executor.hpp"
#include "link/device.hpp"
#include "propagation/gain_solver.hpp"
#include "propagation/map_job.hpp"

namespace ltemimo::cuda {

/// The model of the calling thread's current GPU. @throws NoGpuError saying why there is none.
[[nodiscard]] std::string device_name();

/// Opens cuBLAS and cuFFT. @throws DeviceError naming one that is absent.
void open_libraries();

[[nodiscard]] std::size_t free_device_bytes();

/// The number of that GPU.
[[nodiscard]] int gpu_in_use();

/// Makes one the calling thread's current GPU. Numbers beyond the last go round.
void use_gpu(int number);

/// From the memory of that GPU.
void download(void* to, const void* from, std::size_t bytes, int gpu);

/// Fills the map's grids.
void fill_map(const MapPlacer& place, CoverageGrids& map);

/// For a drop so small that the GPU would gain nothing, it is the CPU's.
[[nodiscard]] std::unique_ptr<GainSolver> make_gain_solver(const RadioEnvironment& environment, int threads);

/// A stream pool for each direction, and one stream for the fading.
[[nodiscard]] std::unique_ptr<Executor> make_executor(const Workload& workload, const EngineOptions& options,
                                                      ThreadPool& threads);

/// A stream pool for the bit-true chain.
[[nodiscard]] std::unique_ptr<chain::Device> make_link(const EngineOptions& options, int streams, ThreadPool& threads);

}  // namespace ltemimo::cuda
