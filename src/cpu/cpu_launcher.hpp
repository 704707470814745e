#pragma once

#include "core/pack.hpp"
#include "core/stage.hpp"
#include "core/thread_pool.hpp"

namespace ltemimo {

void multiply_on_cpu(ThreadPool& threads, const MatrixProduct& product);

/// Runs stages with one thread an item and eight PRBs or taps a step. core/stage.hpp says what a launcher is.
template <class Lane>
class ThreadLauncher {
 public:
  using Real = Lane;

  explicit ThreadLauncher(ThreadPool& threads) : threads_{threads} {}

  template <class Stage>
  void run(const Stage& stage, int /*max_items*/) const {
    threads_.for_ranges(stage.items(), [&](int begin, int end) {
      vectorised([&] {
        const Stage local = stage;  // A copy that no store through its pointers can alias.
        typename Stage::Scratch scratch{};
        for (int item = begin; item < end; ++item) local.run(Alone{}, scratch, item);
      });
    });
  }

  [[nodiscard]] int threads() const { return threads_.threads(); }
  void multiply(const MatrixProduct& product) const { multiply_on_cpu(threads_, product); }

 private:
  ThreadPool& threads_;
};

using CpuLauncher = ThreadLauncher<Pack>;

}  // namespace ltemimo
