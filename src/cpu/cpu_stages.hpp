#pragma once

// The large stages are compiled twice: unrolled for AVX2, and quickly for the processors that lack it.

#include "core/thread_pool.hpp"
#include "fading/strides.hpp"
#include "phy/job_view.hpp"
#include "propagation/map_view.hpp"

namespace ltemimo {

using RunFading = void(ThreadPool& threads, const FadingView& view, Direction direction, const SampleList& list);
using RunTransmitters = void(ThreadPool& threads, const JobView& job);
using RunReceivers = void(ThreadPool& threads, const JobView& job, const JobShape& shape);
using RunMap = void(ThreadPool& threads, const MapView& map);

struct CpuStages {
  RunFading* fading;
  RunTransmitters* transmitters;
  RunReceivers* receivers;
  RunReceivers* measurements;
  RunMap* map;
};

/// The best that this machine can run.
[[nodiscard]] CpuStages cpu_stages();

// Each has a file in cpu/stages, so that they compile side by side.
namespace avx2 {
RunFading run_fading;
RunTransmitters run_transmitters;
RunReceivers run_receivers;
RunReceivers run_measurements;
RunMap run_map;
}  // namespace avx2

namespace portable {
RunFading run_fading;
RunTransmitters run_transmitters;
RunReceivers run_receivers;
RunReceivers run_measurements;
RunMap run_map;
}  // namespace portable

}  // namespace ltemimo
