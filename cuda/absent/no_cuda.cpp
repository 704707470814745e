#include <ltemimo/streams.hpp>

#include "cuda/cuda_executor.hpp"

namespace ltemimo {
namespace {

[[noreturn]] void refuse() {
  throw NoGpuError{"This build has no CUDA back end. Install the CUDA toolkit, 12 or later, and build again."};
}

}  // namespace

void StreamPool::Leave::operator()(State* /*state*/) const noexcept {}
// NOLINTNEXTLINE(performance-unnecessary-value-param): the real one keeps them.
StreamPool::StreamPool(StreamPoolOptions /*options*/, Kernels /*kernels*/) { refuse(); }
StreamPool::StreamPool(StreamPool&&) noexcept = default;
StreamPool& StreamPool::operator=(StreamPool&&) noexcept = default;
StreamPool::~StreamPool() = default;
int StreamPool::size() const { refuse(); }
bool StreamPool::busy(int /*stream*/) const { refuse(); }
std::span<std::byte> StreamPool::input(int /*stream*/) { refuse(); }
std::span<const std::byte> StreamPool::output(int /*stream*/) const { refuse(); }
void StreamPool::launch(int /*stream*/) { refuse(); }
JobTimes StreamPool::wait(int /*stream*/) { refuse(); }
bool StreamPool::drain() noexcept { return true; }

namespace cuda {

std::string device_name() { refuse(); }

std::size_t free_device_bytes() { refuse(); }

int gpu_in_use() { refuse(); }

void use_gpu(int /*number*/) { refuse(); }

void download(void* /*to*/, const void* /*from*/, std::size_t /*bytes*/, int /*gpu*/) { refuse(); }

void fill_map(const MapPlacer& /*place*/, CoverageGrids& /*map*/) { refuse(); }

std::unique_ptr<GainSolver> make_gain_solver(const RadioEnvironment& /*environment*/, int /*threads*/) { refuse(); }

std::unique_ptr<Executor> make_executor(const Workload& /*workload*/, const EngineOptions& /*options*/,
                                        ThreadPool& /*threads*/) {
  refuse();
}

std::unique_ptr<chain::Device> make_link(const EngineOptions& /*options*/, int /*streams*/, ThreadPool& /*threads*/) {
  refuse();
}

void open_libraries() { refuse(); }

}  // namespace cuda
}  // namespace ltemimo
