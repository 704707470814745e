#include "core/thread_pool.hpp"

#include <sched.h>

#include <algorithm>
#include <chrono>
#include <utility>

namespace ltemimo {
namespace {

/// The loops of one TTI follow each other within microseconds, which is less than it takes to wake a sleeping thread.
template <class T>
T wait_for_change(const std::atomic<T>& value, T old) {
  const auto sleep_after = std::chrono::steady_clock::now() + std::chrono::microseconds{200};
  while (value.load() == old && std::chrono::steady_clock::now() < sleep_after) std::this_thread::yield();
  value.wait(old);
  return value.load();
}

}  // namespace

int available_cores() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

ThreadPool::ThreadPool(int threads) {
  const int workers = (threads > 0 ? threads : available_cores()) - 1;
  try {
    for (int i = 0; i < workers; ++i) workers_.emplace_back([this] { work(); });
  } catch (...) {
    stop();
    throw;
  }
}

ThreadPool::~ThreadPool() { stop(); }

void ThreadPool::stop() {
  stopping_ = true;
  ++round_;
  round_.notify_all();
  for (std::thread& worker : workers_) worker.join();
}

void ThreadPool::run(int count, const void* body, Call call) {
  if (count == 0) return;
  if (workers_.empty() || count == 1) return call(body, 0, count);
  constexpr int ranges_per_thread = 8;
  body_ = body;
  call_ = call;
  count_ = count;
  range_ = std::max(1, count / (ranges_per_thread * threads()));
  next_ = 0;
  working_ = threads() - 1;
  ++round_;
  round_.notify_all();
  take_ranges();
  for (int left = working_.load(); left != 0;) left = wait_for_change(working_, left);
  if (failure_) {
    failed_.clear();
    std::rethrow_exception(std::exchange(failure_, nullptr));
  }
}

void ThreadPool::work() {
  for (std::uint32_t seen = 0;;) {
    seen = wait_for_change(round_, seen);
    if (stopping_) return;
    take_ranges();
    if (--working_ == 0) working_.notify_one();
  }
}

void ThreadPool::take_ranges() {
  try {
    for (int begin = next_.fetch_add(range_); begin < count_; begin = next_.fetch_add(range_)) {
      call_(body_, begin, std::min(begin + range_, count_));
    }
  } catch (...) {
    next_ = count_;
    if (!failed_.test_and_set()) failure_ = std::current_exception();
  }
}

}  // namespace ltemimo
