#pragma once

// The whole tour, in the order of the families in the runtime API's reference.

#include <cstdlib>

#include "cuda/probes/calls/devices.cuh"
#include "cuda/probes/calls/driver.cuh"
#include "cuda/probes/calls/graph_nodes.cuh"
#include "cuda/probes/calls/libraries.cuh"
#include "cuda/probes/calls/streams.cuh"
#include "cuda/probes/calls/upkeep.cuh"

namespace calls {

inline constexpr Visit visits[] = {
    {"device queries", device_queries},
    {"device properties", device_properties},
    {"device limits", device_limits},
    {"kernel attributes", kernel_attributes},
    {"stream life", stream_life},
    {"events", events},
    {"waits", waits},
    {"waits between streams", waits_between_streams},
    {"launches", launches},
    {"cooperative launches", cooperative_launches},
    {"host functions", host_functions},
    {"host threads", host_threads},
    {"device memory", device_memory},
    {"large allocations", large_allocations},
    {"pinned memory", pinned_memory},
    {"registered memory", registered_memory},
    {"mapped registered memory", mapped_registered_memory},
    {"pointer queries", pointer_queries},
    {"managed memory", managed_memory},
    {"stream ordered memory", stream_ordered_memory},
    {"memory pools", memory_pools},
    {"handles for other processes", handles_for_other_processes},
    {"arrays and textures", arrays_and_textures},
    {"memsets", memsets},
    {"linear copies", linear_copies},
    {"strided copies", strided_copies},
    {"peer copies", peer_copies},
    {"symbol copies", symbol_copies},
    {"array copies", array_copies},
    {"batched copies", batched_copies},
    {"captured graphs", captured_graphs},
    {"large graphs", large_graphs},
    {"branched graphs", branched_graphs},
    {"order within graphs", order_within_graphs, Visit::once},
    {"kernel nodes", kernel_nodes},
    {"copy nodes", copy_nodes},
    {"host event and child nodes", host_event_and_child_nodes},
    {"allocation nodes", allocation_nodes},
    {"graph structure", graph_structure},
    {"general nodes", general_nodes},
    {"contexts and pointers", contexts_and_pointers},
    {"wide memsets", wide_memsets},
    {"stream values", stream_values},
    {"virtual memory", virtual_memory},
    {"modules", modules},
    {"cuBLAS handles", blas_handles, Visit::library},
    {"cuBLAS calls", blas_calls, Visit::library},
    {"cuFFT calls", fft_calls, Visit::library},
    {"cuFFT plans", fft_plans, Visit::library},
    {"random numbers", random_numbers, Visit::library},
    {"a first launch beside a kernel", first_launch_beside_a_kernel, Visit::once},
    {"the CPU while waiting", cpu_while_waiting, Visit::once},
    {"memory growth", memory_growth, Visit::once},
};

/// @throws WrongResult
inline void make_all_visits(Tour& tour) {
  // NVIDIA's libraries lack the PTX of some kernels, so they fail under this variable, and only after a minute.
  const char* forced = std::getenv("CUDA_FORCE_PTX_JIT");
  const bool ptx_only = forced != nullptr && std::atoi(forced) != 0;
  for (int pass = 0; pass < Tour::passes; ++pass) {
    for (const Visit& visit : visits) {
      if (visit.kind == Visit::library && ptx_only) continue;
      tour.make(visit);
      if (cudaDeviceSynchronize() != cudaSuccess) return;  // An error that sticks would fail all the rest.
    }
  }
}

}  // namespace calls
