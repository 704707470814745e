#pragma once

#include <atomic>
#include <cstdint>
#include <exception>
#include <thread>
#include <vector>

namespace ltemimo {

/// How many cores this process may run on.
[[nodiscard]] int available_cores();

/// Threads that share out loops. One thread at a time may use a pool, and it joins in the work.
class ThreadPool {
 public:
  /// `threads` counts the caller; 0 is `available_cores()`.
  explicit ThreadPool(int threads);
  ThreadPool(const ThreadPool&) = delete;
  ThreadPool& operator=(const ThreadPool&) = delete;
  ~ThreadPool();

  [[nodiscard]] int threads() const { return static_cast<int>(workers_.size()) + 1; }

  /// Calls `body(begin, end)` on ranges that together cover 0..count-1, and rethrows the first exception.
  /// The ranges depend on the number of threads, so results must not depend on them. Allocates nothing.
  template <class Body>
  void for_ranges(int count, const Body& body) {
    run(count, &body, [](const void* erased, int begin, int end) { (*static_cast<const Body*>(erased))(begin, end); });
  }

 private:
  using Call = void (*)(const void* body, int begin, int end);

  void run(int count, const void* body, Call call);
  void work();
  void take_ranges();
  void stop();

  const void* body_ = nullptr;
  Call call_ = nullptr;
  int count_ = 0;
  int range_ = 1;
  bool stopping_ = false;
  std::exception_ptr failure_;
  std::atomic_flag failed_;
  alignas(64) std::atomic<int> next_{0};
  alignas(64) std::atomic<std::uint32_t> round_{0};
  alignas(64) std::atomic<int> working_{0};
  std::vector<std::thread> workers_;
};

}  // namespace ltemimo
