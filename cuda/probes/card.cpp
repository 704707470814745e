#include "cuda/probes/card.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <array>

#include "cuda/streams/resources.hpp"
#include "output/output_directory.hpp"

namespace ltemimo::cuda {
namespace {

/// NVML comes with the driver and not with every toolkit, so it is neither linked nor included.
class Nvml {
 public:
  static const Nvml& instance() {
    static const Nvml nvml;
    return nvml;
  }

  /// NVML's status, of which 0 is success; -1 if there is no such function.
  template <class... Arguments>
  int call(const char* name, Arguments... arguments) const {
    void* function = library_ == nullptr ? nullptr : dlsym(library_, name);
    return function == nullptr ? -1 : reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
  }

  /// Of the functions that take the device, some selectors, and where to put a number.
  template <class Number, class... Selectors>
  [[nodiscard]] std::optional<double> read(const char* name, Selectors... selectors) const {
    Number value{};
    if (device_ == nullptr || call(name, device_, selectors..., &value) != 0) return std::nullopt;
    return static_cast<double>(value);
  }

  [[nodiscard]] std::optional<double> other_processes() const {
    // Given no room for the list, it says how long that is.
    constexpr int insufficient_size = 7;
    unsigned count = 0;
    const int status = device_ == nullptr ? -1
                                          : call("nvmlDeviceGetComputeRunningProcesses_v3", device_, &count,
                                                 static_cast<void*>(nullptr));
    if (status != 0 && status != insufficient_size) return std::nullopt;
    return std::max(count, 1U) - 1;
  }

 private:
  Nvml() {
    std::array<char, 32> bus_id{};
    require(cudaDeviceGetPCIBusId(bus_id.data(), bus_id.size(), current_device()), "finding the GPU on its bus");
    if (call("nvmlInit_v2") == 0) call("nvmlDeviceGetHandleByPciBusId_v2", bus_id.data(), &device_);
  }

  void* library_ = dlopen("libnvidia-ml.so.1", RTLD_NOW);
  void* device_ = nullptr;
};

}  // namespace

std::map<std::string, std::string> card_environment() {
  cudaDeviceProp properties{};
  int driver = 0;
  int runtime = 0;
  require(cudaGetDeviceProperties(&properties, current_device()), "reading the GPU's properties");
  require(cudaDriverGetVersion(&driver), "reading the driver's version");
  require(cudaRuntimeGetVersion(&runtime), "reading the runtime's version");
  std::map<std::string, std::string> found{
      // It tells one card from another, without giving its serial number away.
      {"card", checksum({properties.uuid.bytes, sizeof properties.uuid.bytes})},
      {"compute_capability", fmt::format("{}.{}", properties.major, properties.minor)},
      {"multiprocessors", std::to_string(properties.multiProcessorCount)},
      {"gpu_memory_mib", std::to_string(properties.totalGlobalMem >> 20)},
      {"driver_cuda", dotted_version(driver)},
      {"runtime", dotted_version(runtime)}};
  if (std::array<char, 80> version{};
      Nvml::instance().call("nvmlSystemGetDriverVersion", version.data(), static_cast<unsigned>(version.size())) == 0)
    found["driver"] = version.data();
  return found;
}

driver_check::Series card_state() {
  const Nvml& nvml = Nvml::instance();
  constexpr int sm_clock = 1;
  constexpr int memory_clock = 2;
  constexpr int die_sensor = 0;
  driver_check::Series state;
  const auto add = [&](const char* key, std::optional<double> value) {
    if (value) state[key] = {*value};
  };
  add("sm_clock_mhz", nvml.read<unsigned>("nvmlDeviceGetClockInfo", sm_clock));
  add("max_sm_clock_mhz", nvml.read<unsigned>("nvmlDeviceGetMaxClockInfo", sm_clock));
  add("memory_clock_mhz", nvml.read<unsigned>("nvmlDeviceGetClockInfo", memory_clock));
  add("throttle_reasons", nvml.read<unsigned long long>("nvmlDeviceGetCurrentClocksThrottleReasons"));
  add("temperature_c", nvml.read<unsigned>("nvmlDeviceGetTemperature", die_sensor));
  add("other_processes", nvml.other_processes());
  return state;
}

}  // namespace ltemimo::cuda
