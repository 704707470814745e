#pragma once

#include "channel/strides.hpp"
#include "core/pack.hpp"
#include "core/stage.hpp"
#include "core/thread_pool.hpp"
#include "phy/job_view.hpp"

namespace ltemimo {

/// Runs stages with one thread an item and eight PRBs or taps a step. core/stage.hpp says what a launcher is.
class CpuLauncher {
 public:
  using Real = Pack;

  explicit CpuLauncher(ThreadPool& threads) : threads_{threads} {}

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

  void multiply(const MatrixProduct& product) const;

  // These are instantiated in a file each, so that they compile side by side.
  void fading(const FadingView& view, std::byte* input, int max_samples) const;
  void receivers(const JobView& job) const;
  void measurements(const JobView& job, const JobShape& shape) const;

 private:
  ThreadPool& threads_;
};

}  // namespace ltemimo
