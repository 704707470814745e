#pragma once

// The life of graphs: capture, instantiation, update and launch; and the order within large and branched ones.

#include <random>

#include "cuda/probes/calls/tour.cuh"

// CUDA 13 gives several calls one more argument, for the data of edges.
#if CUDART_VERSION >= 13000
#define NO_EDGE_DATA nullptr,
#else
#define NO_EDGE_DATA
#endif

namespace calls {

inline void captured_graphs(Tour& tour) {
  cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
  cudaStreamCaptureStatus status{};
  cudaGraph_t graph = nullptr;
  for (int twice = 0; twice < 2; ++twice) TIME(cudaThreadExchangeStreamCaptureMode, &mode);
  TIME(cudaStreamIsCapturing, tour.stream, &status);
  TIME(cudaStreamBeginCapture, tour.stream, cudaStreamCaptureModeThreadLocal);
  TIME_AS("in a capture", cudaLaunchKernel, address_of(do_nothing), 1, 1, nullptr, 0, tour.stream);
  TIME(cudaStreamGetCaptureInfo, tour.stream, &status);
  TIME(cudaStreamUpdateCaptureDependencies, tour.stream, nullptr, NO_EDGE_DATA 0, cudaStreamAddCaptureDependencies);
  TIME(cudaStreamEndCapture, tour.stream, &graph);

  cudaGraphExec_t made[3] = {};
  cudaGraphInstantiateParams parameters{};
  cudaGraphExecUpdateResultInfo result{};
  unsigned long long flags = 0;
  TIME(cudaGraphInstantiate, &made[0], graph, 0);
  TIME(cudaGraphInstantiateWithFlags, &made[1], graph, 0);
  TIME(cudaGraphInstantiateWithParams, &made[2], graph, &parameters);
  TIME(cudaGraphExecGetFlags, made[0], &flags);
  TIME(cudaGraphExecUpdate, made[0], graph, &result);
  TIME(cudaGraphUpload, made[0], tour.stream);
  UNTIMED(cudaGraphLaunch, made[0], tour.stream);
  settle(tour);
  TIME(cudaGraphLaunch, made[0], tour.stream);
  TIME_AS("the first time", cudaGraphLaunch, made[1], tour.stream);
  UNTIMED(cudaStreamSynchronize, tour.stream);
  for (cudaGraphExec_t each : made) TIME(cudaGraphExecDestroy, each);
#if CUDART_VERSION >= 12030
  TIME(cudaStreamBeginCaptureToGraph, tour.stream, graph, nullptr, nullptr, 0, cudaStreamCaptureModeThreadLocal);
  UNTIMED(cudaStreamEndCapture, tour.stream, &graph);
#endif
  TIME(cudaGraphDestroy, graph);
}

/// Each node counts its runs. It must find its parents one run ahead, and the last node level with itself.
static __global__ void count_run(int* runs, int node, int2 parents, int last, int* faults) {
  const int own = runs[node];
  if (runs[last] != own || (node > 0 && (runs[parents.x] != own + 1 || runs[parents.y] != own + 1)))
    atomicAdd(faults, 1);
  runs[node] = own + 1;
}

/// Node 0 leads to layers of `width` nodes, and all of those to a last one.
class CountingGraph {
 public:
  CountingGraph(Tour& tour, int width, int layers) : last_{width * layers + 1} {
    UNTIMED(cudaMalloc, &runs_, size_bytes());
    UNTIMED(cudaMemsetAsync, runs_, 0, size_bytes(), tour.stream);
    UNTIMED(cudaGraphCreate, &graph, 0);
    std::vector<cudaGraphNode_t> nodes(last_ + 1);
    std::minstd_rand random;
    for (int node = 0; node <= last_; ++node) {
      const int layer_before = node - (node - 1) % width - width;
      int2 parents{0, 0};
      if (node > width) parents = {node - width, layer_before + static_cast<int>(random() % width)};
      std::vector<cudaGraphNode_t> before;
      for (int parent = 0; parent < node; ++parent) {
        if (parent == parents.x || parent == parents.y || (node == last_ && parent >= layer_before))
          before.push_back(nodes[parent]);
      }
      int* faults = runs_ + last_ + 1;
      void* arguments[] = {&runs_, &node, &parents, &last_, &faults};
      const cudaKernelNodeParams kernel{address_of(count_run), 1, 1, 0, arguments, nullptr};
      UNTIMED(cudaGraphAddKernelNode, &nodes[node], graph, before.data(), before.size(), &kernel);
    }
  }

  void check_and_destroy(Tour& tour, int launches) {
    UNTIMED(cudaMemcpyAsync, tour.pinned, runs_, size_bytes(), cudaMemcpyDeviceToHost, tour.stream);
    UNTIMED(cudaStreamSynchronize, tour.stream);
    const std::string which = "A graph of " + std::to_string(last_ + 1) + " kernels, launched back to back, has ";
    Tour::expect(std::count(tour.pinned, tour.pinned + last_ + 1, launches) == last_ + 1,
                 which + "skipped or repeated some.");
    Tour::expect(tour.pinned[last_ + 1] == 0, which + "run some out of order.");
    UNTIMED(cudaGraphDestroy, graph);
    UNTIMED(cudaFree, runs_);
  }

  cudaGraph_t graph = nullptr;

 private:
  [[nodiscard]] std::size_t size_bytes() const { return (last_ + 2) * sizeof(int); }

  int last_;
  int* runs_ = nullptr;
};

inline void large_graphs(Tour& tour) {
  CountingGraph chain{tour, 1, 200};
  cudaGraphExec_t made = nullptr;
  cudaGraphExecUpdateResultInfo result{};
  TIME_AS("of 200 kernels", cudaGraphInstantiateWithFlags, &made, chain.graph, 0);
  UNTIMED(cudaGraphLaunch, made, tour.stream);
  settle(tour);
  TIME_AS("of 200 kernels", cudaGraphLaunch, made, tour.stream);
  TIME_AS("after a graph of 200 kernels", cudaStreamSynchronize, tour.stream);
  TIME_AS("of 200 kernels", cudaGraphExecUpdate, made, chain.graph, &result);
  chain.check_and_destroy(tour, 2);
  UNTIMED(cudaGraphExecDestroy, made);
}

inline void branched_graphs(Tour& tour) {
  CountingGraph mesh{tour, 8, 8};
  cudaGraphExec_t made = nullptr;
  TIME_AS("of 8 branches", cudaGraphInstantiateWithFlags, &made, mesh.graph, 0);
  UNTIMED(cudaGraphLaunch, made, tour.stream);
  settle(tour);
  TIME_AS("of 8 branches", cudaGraphLaunch, made, tour.stream);
  mesh.check_and_destroy(tour, 2);
  UNTIMED(cudaGraphExecDestroy, made);
}

inline void order_within_graphs(Tour& tour) {
  constexpr int launches = 50;
  for (const int2 shape : std::vector<int2>{{1, 20}, {2, 1}, {2, 10}, {3, 7}, {8, 4}, {40, 1}}) {
    CountingGraph counting{tour, shape.x, shape.y};
    cudaGraphExec_t made = nullptr;
    UNTIMED(cudaGraphInstantiateWithFlags, &made, counting.graph, 0);
    for (int launch = 0; launch < launches; ++launch) UNTIMED(cudaGraphLaunch, made, tour.stream);
    counting.check_and_destroy(tour, launches);
    UNTIMED(cudaGraphExecDestroy, made);
  }
}

}  // namespace calls
