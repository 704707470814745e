#pragma once

#include <atomic>
#include <future>
#include <list>

#include "study/metrics.hpp"

namespace ltemimo::study {

/// How a run ended.
struct RunEnd {
  int run = 0;
  bool failed = false;
  std::string text;  ///< Its record, or the cause of its failure. Empty if it was stopped.
};

/// The runs that one process has under way, each on a thread of its own.
class Workers {
 public:
  /// It must return soon after `stop` is set.
  using Work = std::function<Results(int run, const std::atomic<bool>& stop)>;

  Workers(int size, Work work) : size_{size}, work_{std::move(work)} {}
  Workers(const Workers&) = delete;
  Workers& operator=(const Workers&) = delete;
  ~Workers() { stop(); }

  [[nodiscard]] bool has_room() const { return std::ssize(running_) < size_; }
  [[nodiscard]] bool is_idle() const { return running_.empty(); }

  void start(int run) {
    running_.push_back(std::async(std::launch::async, [this, run]() -> RunEnd {
      try {
        const Results results = work_(run, stop_);
        return {run, false, results.partial ? "" : to_json(record_of(results))};
      } catch (const std::exception& error) {
        return {run, true, error.what()};
      }
    }));
  }

  /// It does not wait.
  [[nodiscard]] std::optional<RunEnd> take_ended() {
    for (auto each = running_.begin(); each != running_.end(); ++each) {
      if (each->wait_for(std::chrono::seconds{0}) != std::future_status::ready) continue;
      RunEnd end = each->get();
      running_.erase(each);
      return end;
    }
    return std::nullopt;
  }

  void stop() { stop_ = true; }

 private:
  int size_;
  Work work_;
  std::atomic<bool> stop_{false};
  std::list<std::future<RunEnd>> running_;  // Last, since its destructor waits for threads that use the others.
};

}  // namespace ltemimo::study
