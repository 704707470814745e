// Makes a healthy driver misbehave, from outside the program, through CUPTI's callbacks:
//
//     CUDA_INJECTION64_PATH=libfault_injection.so FAULT=NAME [FAULT_US=300] PROGRAM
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
#include <string>
#include <thread>
#include <utility>

namespace {

std::string variable(const char* name, const char* otherwise) {
  const char* value = std::getenv(name);
  return value == nullptr ? otherwise : value;
}

const std::string fault = variable("FAULT", "none");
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
    if (fault == "callbacks") stall();
    if (fault == "stuck_stream" && call == 2000) hang();
    if (fault == "lost_callback" && call % 100 == 0) return;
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
      if (fault == "wrong_result" && ++downloads_ % 1000 == 0) copy.ByteCount = 1;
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
    if (fault == "launches" || (fault == "interleave" && switched) || (fault == "stalls" && random_() % 50 == 0))
      stall();
    if (fault == "hang" && ++launches_ == 5000) hang();
  }

  std::mutex mutex_;
  std::map<CUstream, Stream> streams_;
  std::map<std::pair<void*, void*>, HostFunction> functions_;
  std::size_t last_download_bytes_ = 0;
  int launches_ = 0;
  int downloads_ = 0;
  std::mt19937 random_{std::random_device{}()};
};

void on_call(void* saboteur, CUpti_CallbackDomain /*domain*/, CUpti_CallbackId call, const void* details) {
  const auto& data = *static_cast<const CUpti_CallbackData*>(details);
  if (data.callbackSite == CUPTI_API_ENTER)
    static_cast<Saboteur*>(saboteur)->enter(call, const_cast<void*>(data.functionParams));
}

}  // namespace

// NOLINTNEXTLINE(readability-identifier-naming): the driver looks for this name.
extern "C" int InitializeInjection() {
  CUpti_SubscriberHandle subscriber = nullptr;
  if (cuptiSubscribe(&subscriber, on_call, new Saboteur) != CUPTI_SUCCESS) std::abort();
  for (const CUpti_CallbackId call :
       {CUPTI_DRIVER_TRACE_CBID_cuLaunchKernel, CUPTI_DRIVER_TRACE_CBID_cuGraphLaunch,
        CUPTI_DRIVER_TRACE_CBID_cuMemcpyDtoHAsync_v2, CUPTI_DRIVER_TRACE_CBID_cuLaunchHostFunc}) {
    if (cuptiEnableCallback(1, subscriber, CUPTI_CB_DOMAIN_DRIVER_API, call) != CUPTI_SUCCESS) std::abort();
  }
  return 1;
}
