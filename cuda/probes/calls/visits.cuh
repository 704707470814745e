#pragma once

// The whole tour, in the order of the families in the runtime API's reference.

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
    {"order within graphs", order_within_graphs, true},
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
    {"cuBLAS handles", blas_handles},
    {"cuBLAS calls", blas_calls},
    {"cuFFT calls", fft_calls},
    {"cuFFT plans", fft_plans},
    {"random numbers", random_numbers},
    {"a first launch beside a kernel", first_launch_beside_a_kernel, true},
    {"the CPU while waiting", cpu_while_waiting, true},
    {"memory growth", memory_growth, true},
};

/// @throws WrongResult
inline void make_all_visits(Tour& tour) {
  for (int pass = 0; pass < Tour::passes; ++pass) {
    for (const Visit& visit : visits) {
      tour.make(visit);
      if (cudaDeviceSynchronize() != cudaSuccess) return;  // An error that sticks would fail all the rest.
    }
  }
}

}  // namespace calls
