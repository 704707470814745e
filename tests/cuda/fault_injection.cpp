// Makes a healthy driver misbehave, from outside the program, through CUPTI's callbacks:
//
//     CUDA_INJECTION64_PATH=libfault_injection.so FAULT=NAME[+NAME]... [FAULT_US=300] PROGRAM
//
// none           Watches, and does nothing.
// interleave     A launch stalls if the one before it was of the other direction.
// callbacks      Every callback is late.
// stalls         2% of the launches stall, at random.
// launches       Every launch stalls.
// hang           The 5,000th launch never returns.
// stuck_stream   The 2,000th callback never returns.
// lost_callback  Every 100th callback is dropped.
// wrong_result   Every 1,000th download is cut to one byte.
// A call's name  That call of the runtime or the driver stalls, as with FAULT=cuEventRecord.
// refusal        cudaHostRegister fails.
// slow_start     The driver takes two seconds more to start.
// stuck_start    It never starts.
// spin           A blocking event does not block, so its waits spin.
// leak           Each launch of a kernel loses 4 KiB of the host's memory.
// device_leak    Each small allocation takes 64 KiB of the GPU's memory, and keeps it.
// graph_order    A graph's kernel with two parents waits for only one.
// idle_plan      cuFFT's kernels stop running after their first ten launches.
//
// A launch is that of a kernel, or of a graph that has some. Nobody tells this library the directions: streams whose
// jobs download as many bytes are of one.

#include <cupti.h>

#include <atomic>
#include <chrono>
#include <cmath>
#include <cstdlib>
#include <map>
#include <mutex>
#include <random>
#include <set>
#include <sstream>
#include <string>
#include <thread>
#include <utility>
#include <vector>

namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

bool has(std::string_view fault) {
  static const std::set<std::string, std::less<>> faults = [] {
    std::set<std::string, std::less<>> all;
    std::istringstream list{variable("FAULT", "none")};
    for (std::string name; std::getline(list, name, '+');) all.insert(name);
    return all;
  }();
  return faults.contains(fault);
}

const std::chrono::nanoseconds delay{std::llround(1e3 * std::stod(variable("FAULT_US", "300")))};

void stall() {
  const auto until = std::chrono::steady_clock::now() + delay;
  while (std::chrono::steady_clock::now() < until) {
  }
}

[[noreturn]] void hang() {
  for (;;) std::this_thread::sleep_for(std::chrono::hours{1});
}

struct HostFunction {
  CUhostFn function;
  void* data;

  static void run(void* self) {
    static std::atomic<int> calls{0};
    const int call = ++calls;
    if (has("callbacks")) stall();
    if (has("stuck_stream") && call == 2000) hang();
    if (has("lost_callback") && call % 100 == 0) return;
    static_cast<HostFunction*>(self)->function(static_cast<HostFunction*>(self)->data);
  }
};

class Saboteur {
 public:
  void enter(CUpti_CallbackId call, void* parameters) {
    const std::scoped_lock lock{mutex_};
    if (call == CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel) {
      Stream& stream = streams_[static_cast<cuLaunchKernel_params*>(parameters)->hStream];
      stream.kernel_since_download = true;
      launch(stream);
    } else if (call == CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch) {
      const Stream& stream = streams_[static_cast<cuGraphLaunch_params*>(parameters)->hStream];
      if (stream.has_kernels) launch(stream);
    } else if (call == CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2) {
      auto& copy = *static_cast<cuMemcpyDtoHAsync_v2_params*>(parameters);
      Stream& stream = streams_[copy.hStream];
      stream = {copy.ByteCount, stream.kernel_since_download, false};
      if (has("wrong_result") && ++downloads_ % 1000 == 0) copy.ByteCount = 1;
    } else {
      auto& host = *static_cast<cuLaunchHostFunc_params*>(parameters);
      // A graph may call it any number of times, so it stays for good.
      HostFunction& kept = functions_[{reinterpret_cast<void*>(host.fn), host.userData}];
      kept = {host.fn, host.userData};
      host.fn = &HostFunction::run;
      host.userData = &kept;
    }
  }

 private:
  struct Stream {
    std::size_t download_bytes = 0;  // Of its last job, which a graph repeats.
    bool has_kernels = false;
    bool kernel_since_download = false;
  };

  void launch(const Stream& stream) {
    const bool switched = std::exchange(last_download_bytes_, stream.download_bytes) != stream.download_bytes;
    if (has("launches") || (has("interleave") && switched) || (has("stalls") && random_() % 50 == 0)) stall();
    if (has("hang") && ++launches_ == 5000) hang();
  }

  std::mutex mutex_;
  std::map<CUstream, Stream> streams_;
  std::map<std::pair<void*, void*>, HostFunction> functions_;
  std::size_t last_download_bytes_ = 0;
  int launches_ = 0;
  int downloads_ = 0;
  std::mt19937 random_{std::random_device{}()};
};

template <class Parameters>
Parameters& parameters_of(const CUpti_CallbackData& call) {
  return *static_cast<Parameters*>(const_cast<void*>(call.functionParams));
}

void spoil_launch(const CUpti_CallbackData& call) {
  static std::mutex mutex;
  static std::map<std::string, int> launches;
  const std::scoped_lock lock{mutex};
  const std::string kernel = call.symbolName == nullptr ? "" : call.symbolName;
  const int count = ++launches[kernel];
  if (has("leak")) std::ignore = new std::vector<char>(4096, 1);  // NOLINT(clang-analyzer-cplusplus.NewDeleteLeaks)
  if (has("idle_plan") && kernel.find("fft") != std::string::npos && count > 10)
    parameters_of<cuLaunchKernel_params>(call).gridDimX = 0;
}

/// Changes what a call is given.
void spoil_arguments(std::string_view name, const CUpti_CallbackData& call) {
  if (name == "cuLaunchKernel" && (has("leak") || has("idle_plan"))) spoil_launch(call);
  if (name == "cuEventCreate" && has("spin"))
    parameters_of<cuEventCreate_params>(call).Flags &= ~CU_EVENT_BLOCKING_SYNC;
  if (name == "cuMemAlloc" && has("device_leak")) {
    std::size_t& bytes = parameters_of<cuMemAlloc_v2_params>(call).bytesize;
    if (bytes == 4096) bytes = 64 << 10;
  }
  if (name == "cuMemFree" && has("device_leak")) parameters_of<cuMemFree_v2_params>(call).dptr = 0;
  if (name == "cuGraphAddKernelNode" && has("graph_order")) {
    std::size_t& parents = parameters_of<cuGraphAddKernelNode_v2_params>(call).numDependencies;
    if (parents == 2) parents = 1;
  }
}

std::string_view without_version(std::string_view name) { return name.substr(0, name.find('_')); }

bool is_for_saboteur(std::string_view name) {
  return name == "cuLaunchKernel" || name == "cuGraphLaunch" || name == "cuMemcpyDtoHAsync_v2" ||
         name == "cuLaunchHostFunc";
}

void on_call(void* saboteur, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId id, const void* details) {
  const auto& call = *static_cast<const CUpti_CallbackData*>(details);
  const std::string_view name = without_version(call.functionName);
  if (call.callbackSite == CUPTI_API_ENTER) {
    if (has(name)) stall();
    spoil_arguments(name, call);
    if (is_for_saboteur(call.functionName))
      static_cast<Saboteur*>(saboteur)->enter(id, const_cast<void*>(call.functionParams));
  } else if (name == "cuMemHostRegister" && has("refusal")) {
    *static_cast<CUresult*>(call.functionReturnValue) = CUDA_ERROR_NOT_SUPPORTED;
  } else if (name == "cuLaunchKernel" && has("idle_plan")) {
    *static_cast<CUresult*>(call.functionReturnValue) = CUDA_SUCCESS;
  }
}

/// CUPTI slows each call that it reports, so only these are.
bool is_needed(const char* call) {
  const std::string_view name = without_version(call);
  const auto any = [](auto... faults) { return (has(faults) || ...); };
  return has(name) || (name == "cuEventCreate" && has("spin")) || (name == "cuMemHostRegister" && has("refusal")) ||
         ((name == "cuMemAlloc" || name == "cuMemFree") && has("device_leak")) ||
         (name == "cuGraphAddKernelNode" && has("graph_order")) ||
         (name == "cuLaunchKernel" && any("leak", "idle_plan")) ||
         (is_for_saboteur(call) && any("none", "interleave", "callbacks", "stalls", "launches", "hang", "stuck_stream",
                                       "lost_callback", "wrong_result"));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cuptiSubscribe(&subscriber, on_call, new Saboteur) != CUPTI_SUCCESS) std::abort();
  for (const CUpti_CallbackDomain domain : {CUPTI_CB_DOMAIN_DRIVER_API, CUPTI_CB_DOMAIN_RUNTIME_API}) {
    for (CUpti_CallbackId id = 1; id < CUPTI_DRIVER_TRACE_CBID_SIZE; ++id) {
      if (const char* name = nullptr; cuptiGetCallbackName(domain, id, &name) == CUPTI_SUCCESS && is_needed(name))
        cuptiEnableCallback(1, subscriber, domain, id);
    }
  }
  if (has("slow_start")) std::this_thread::sleep_for(std::chrono::seconds{2});
  if (has("stuck_start")) hang();
  return 1;
}
