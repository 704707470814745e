// It shares a process with anybody's code, so it needs nothing but the C library, and leaves CUPTI's callbacks free.

#include "cuda/watcher/watcher.hpp"

#include <cupti.h>
#include <dlfcn.h>
#include <fcntl.h>
#include <pthread.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>
#include <charconv>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <utility>

namespace {

constexpr std::size_t buffer_bytes = 1 << 20;
/// Lines of single calls and of single pieces of work. The totals go on after that.
constexpr long most_details = 1'000'000;
/// A process that ends by `_exit` or by a signal loses what it did since the last flush.
constexpr std::chrono::milliseconds flush_period{50};

template <class... Numbers>
std::string line_of(std::string line, const char* name, Numbers... numbers) {
  // Unlike printf, this does not follow the program's locale.
  [[maybe_unused]] std::array<char, 32> digits{' '};
  (line.append(digits.data(), std::to_chars(digits.begin() + 1, digits.end(), numbers).ptr), ...);
  return line + " " + name + "\n";
}

struct Total {
  long count = 0;
  double ns = 0;
  double log_ns = 0;
  double extra = 0;  // A kernel's threads, or a call's last error.

  void add(std::uint64_t start_ns, std::uint64_t end_ns) {
    ++count;
    const auto one_ns = static_cast<double>(end_ns > start_ns ? end_ns - start_ns : 1);
    ns += one_ns;
    log_ns += std::log(one_ns);
  }
};

struct Call {
  const char* name = nullptr;
  bool has_details = false;
  Total total;
};

#define CUPTI(function) reinterpret_cast<decltype(&(function))>(dlsym(cupti_, #function))

class Watcher {
 public:
  explicit Watcher(const std::string& folder) {
    std::string path = folder + "/XXXXXX";
    log_ = mkostemp(path.data(), O_CLOEXEC | O_APPEND);
    // By this lock the recorder knows that the process still lives.
    const struct flock whole { F_WRLCK, SEEK_SET, 0, 0, 0 };
    fcntl(log_, F_SETLK, &whole);
    fstat(log_, &opened_);
  }

  void start(CUpti_BuffersCallbackCompleteFunc on_buffer) {
    if (cupti_ == nullptr) return write_out(line_of("error", dlerror()));
    const auto give_buffer = [](std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
      *buffer = static_cast<std::uint8_t*>(std::malloc(buffer_bytes));
      *size = buffer_bytes;
      *most_records = 0;
    };
    CUptiResult status = CUPTI(cuptiActivityRegisterCallbacks)(give_buffer, on_buffer);
    for (const CUpti_ActivityKind kind :
         {CUPTI_ACTIVITY_KIND_RUNTIME, CUPTI_ACTIVITY_KIND_DRIVER, CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL,
          CUPTI_ACTIVITY_KIND_MEMCPY, CUPTI_ACTIVITY_KIND_MEMSET}) {
      if (status == CUPTI_SUCCESS) status = CUPTI(cuptiActivityEnable)(kind);
    }
    if (status != CUPTI_SUCCESS) {
      const char* words = "unknown";
      CUPTI(cuptiGetResultString)(status, &words);
      return write_out(line_of("error", words));
    }
    // The program's signals are not for this thread.
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    std::thread{[this] {
      do std::this_thread::sleep_for(flush_period);
      while (flush(false));
    }}.detach();
    pthread_sigmask(SIG_SETMASK, &before, nullptr);
  }

  /// False once the last has been made.
  bool flush(bool is_last) {
    if (cupti_ == nullptr || getpid() != process_) return false;  // A fork has none of CUPTI's threads.
    const std::scoped_lock flushing{flush_mutex_};
    if (ended_) return false;
    ended_ = is_last;
    CUPTI(cuptiActivityFlushAll)(is_last ? CUPTI_ACTIVITY_FLAG_FLUSH_FORCED : 0);
    std::size_t dropped = 0;
    CUPTI(cuptiActivityGetNumDroppedRecords)(nullptr, 0, &dropped);

    const std::scoped_lock lock{mutex_};
    if (dropped > 0) text_ += line_of("error", "CUPTI has dropped records");
    for (auto& [id, call] : calls_) {
      if (const Total total = std::exchange(call.total, {}); total.count > 0)
        text_ += line_of("calls", call.name, total.count, total.ns, total.log_ns, total.extra);
    }
    for (const auto& [name, total] : std::exchange(kernels_, {}))
      text_ += line_of("kernels", name, total.count, total.ns, total.log_ns, total.extra);
    write_out(std::exchange(text_, {}));
    return !is_last;
  }

  void take(std::uint8_t* buffer, std::size_t used_bytes) {
    const auto next = CUPTI(cuptiActivityGetNextRecord);
    const std::scoped_lock lock{mutex_};
    for (CUpti_Activity* record = nullptr; next(buffer, used_bytes, &record) == CUPTI_SUCCESS;) {
      // Later versions of each record only add to its end.
      if (record->kind == CUPTI_ACTIVITY_KIND_CONCURRENT_KERNEL) {
        take_kernel(*reinterpret_cast<const CUpti_ActivityKernel9*>(record));
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMCPY) {
        take_work("copy", *reinterpret_cast<const CUpti_ActivityMemcpy5*>(record));
      } else if (record->kind == CUPTI_ACTIVITY_KIND_MEMSET) {
        take_work("copy", *reinterpret_cast<const CUpti_ActivityMemset4*>(record));
      } else if (record->kind == CUPTI_ACTIVITY_KIND_RUNTIME || record->kind == CUPTI_ACTIVITY_KIND_DRIVER) {
        take_call(*reinterpret_cast<const CUpti_ActivityAPI*>(record));
      }
    }
  }

 private:
  void take_call(const CUpti_ActivityAPI& record) {
    if (record.end == 0) return;
    const bool of_driver = record.kind == CUPTI_ACTIVITY_KIND_DRIVER;
    Call& call = calls_[{of_driver, record.cbid}];
    if (call.name == nullptr) {
      const CUpti_CallbackDomain domain = of_driver ? CUPTI_CB_DOMAIN_DRIVER_API : CUPTI_CB_DOMAIN_RUNTIME_API;
      if (CUPTI(cuptiGetCallbackName)(domain, record.cbid, &call.name) != CUPTI_SUCCESS) call.name = "unknown";
      for (const char* part : {"Launch", "Memcpy", "Synchronize", "Free"})
        call.has_details = call.has_details || std::strstr(call.name, part) != nullptr;
    }
    call.total.add(record.start, record.end);
    if (record.returnValue != 0 && record.returnValue != CUDA_ERROR_NOT_READY) call.total.extra = record.returnValue;
    if (call.has_details && ++details_ <= most_details)
      text_ += line_of("call", call.name, record.correlationId, record.start, record.end);
  }

  void take_kernel(const CUpti_ActivityKernel9& record) {
    if (record.end == 0) return;
    Total& total = kernels_[record.name == nullptr ? "unknown" : record.name];
    total.add(record.start, record.end);
    total.extra += 1.0 * record.gridX * record.gridY * record.gridZ * record.blockX * record.blockY * record.blockZ;
    take_work("kernel", record);
  }

  template <class Record>
  void take_work(const char* kind, const Record& record) {
    if (record.end != 0 && ++details_ <= most_details)
      text_ += line_of(kind, "", record.correlationId, record.start, record.end, record.deviceId, record.streamId);
  }

  /// If the disk is full, the log makes room to say so.
  void write_out(const std::string& text) {
    // The program may have closed the descriptor, and opened a file of its own there.
    struct stat now {};
    if (fstat(log_, &now) != 0 || now.st_ino != opened_.st_ino || now.st_dev != opened_.st_dev) return;
    if (write(log_, text.data(), text.size()) == std::ssize(text) || ftruncate(log_, 0) != 0) return;
    const std::string error = line_of("error", "the folder for temporary files is full");
    ended_ = write(log_, error.data(), error.size()) > 0;
  }

  void* cupti_ = dlopen(LTEMIMO_CUPTI_LIBRARY, RTLD_NOW);
  pid_t process_ = getpid();
  int log_ = -1;
  struct stat opened_ {};
  std::mutex flush_mutex_;
  bool ended_ = false;
  std::mutex mutex_;  // For the rest, which CUPTI's own thread fills too.
  std::map<std::pair<bool, CUpti_CallbackId>, Call> calls_;
  std::map<const char*, Total> kernels_;  // CUPTI keeps the names.
  std::string text_;
  long details_ = 0;
};

Watcher* watcher = nullptr;  // It is never destroyed, since CUPTI may call until the process is gone.

}  // namespace

int InitializeInjection() {
  const char* folder = std::getenv("LTEMIMO_WATCH_FOLDER");
  if (folder == nullptr || watcher != nullptr) return 1;
  // The driver loads one such library, and this has taken the place of the user's own.
  if (const char* other = std::getenv("LTEMIMO_WATCH_ALSO")) {
    void* library = dlopen(other, RTLD_NOW);
    if (void* start = library == nullptr ? nullptr : dlsym(library, "InitializeInjection"))
      reinterpret_cast<int (*)()>(start)();
  }
  watcher = new Watcher{folder};
  watcher->start([](CUcontext, std::uint32_t, std::uint8_t* buffer, std::size_t, std::size_t used_bytes) {
    watcher->take(buffer, used_bytes);
    std::free(buffer);
  });
  std::atexit([] { watcher->flush(true); });
  return 1;
}

const char* ltemimo_watcher_path() {
  Dl_info found{};
  dladdr(&watcher, &found);
  return found.dli_fname;
}
