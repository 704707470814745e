#pragma once

// Graphs that are built and changed node by node.

#include "cuda/probes/calls/copies.cuh"
#include "cuda/probes/calls/graphs.cuh"

namespace calls {

inline cudaKernelNodeParams idle_kernel() { return {address_of(do_nothing), 1, 1, 0, nullptr, nullptr}; }

/// An empty graph, for one round.
struct ScratchGraph {
  explicit ScratchGraph(Tour& tour) { TIME(cudaGraphCreate, &graph, 0); }
  ScratchGraph(const ScratchGraph&) = delete;
  ~ScratchGraph() {
    if (made != nullptr) cudaGraphExecDestroy(made);
    cudaGraphDestroy(graph);
  }
  cudaGraphExec_t instantiate(Tour& tour) {
    UNTIMED(cudaGraphInstantiateWithFlags, &made, graph, 0);
    return made;
  }

  cudaGraph_t graph = nullptr;
  cudaGraphExec_t made = nullptr;
};

inline void kernel_nodes(Tour& tour) {
  ScratchGraph scratch{tour};
  cudaKernelNodeParams kernel = idle_kernel();
  cudaKernelNodeAttrValue value{};
  cudaGraphNode_t nodes[2] = {};
  unsigned enabled = 0;
  for (cudaGraphNode_t& each : nodes) TIME(cudaGraphAddKernelNode, &each, scratch.graph, nullptr, 0, &kernel);
  TIME(cudaGraphKernelNodeSetParams, nodes[0], &kernel);
  TIME(cudaGraphKernelNodeGetAttribute, nodes[0], cudaKernelNodeAttributePriority, &value);
  TIME(cudaGraphKernelNodeSetAttribute, nodes[0], cudaKernelNodeAttributePriority, &value);
  TIME(cudaGraphKernelNodeCopyAttributes, nodes[0], nodes[1]);
  cudaGraphExec_t made = scratch.instantiate(tour);
  TIME(cudaGraphExecKernelNodeSetParams, made, nodes[0], &kernel);
  TIME(cudaGraphNodeSetEnabled, made, nodes[0], 1);
  TIME(cudaGraphNodeGetEnabled, made, nodes[0], &enabled);
  TIME(cudaGraphKernelNodeGetParams, nodes[0], &kernel);
}

inline void copy_nodes(Tour& tour) {
  ScratchGraph scratch{tour};
  cudaGraph_t graph = scratch.graph;
  constexpr cudaMemcpyKind up = cudaMemcpyHostToDevice;
  constexpr cudaMemcpyKind down = cudaMemcpyDeviceToHost;
  cudaMemcpy3DParms copy = volume_copy(tour.device, tour.pinned);
  copy.extent = {256, 1, 1};
  cudaMemsetParams fill{tour.device, 0, 0, 1, 256, 1};
  cudaGraphNode_t any, linear, to_symbol, from_symbol, memset;
  TIME(cudaGraphAddMemcpyNode, &any, graph, nullptr, 0, &copy);
  TIME(cudaGraphAddMemcpyNode1D, &linear, graph, nullptr, 0, tour.device, tour.pinned, 64, up);
  TIME(cudaGraphAddMemcpyNodeToSymbol, &to_symbol, graph, nullptr, 0, symbol, tour.pinned, 64, 0, up);
  TIME(cudaGraphAddMemcpyNodeFromSymbol, &from_symbol, graph, nullptr, 0, tour.pinned, symbol, 64, 0, down);
  TIME(cudaGraphAddMemsetNode, &memset, graph, nullptr, 0, &fill);
  TIME(cudaGraphMemcpyNodeSetParams, any, &copy);
  TIME(cudaGraphMemcpyNodeSetParams1D, linear, tour.device, tour.pinned, 64, up);
  TIME(cudaGraphMemcpyNodeSetParamsToSymbol, to_symbol, symbol, tour.pinned, 64, 0, up);
  TIME(cudaGraphMemcpyNodeSetParamsFromSymbol, from_symbol, tour.pinned, symbol, 64, 0, down);
  TIME(cudaGraphMemsetNodeSetParams, memset, &fill);
  cudaGraphExec_t made = scratch.instantiate(tour);
  TIME(cudaGraphExecMemcpyNodeSetParams, made, any, &copy);
  TIME(cudaGraphExecMemcpyNodeSetParams1D, made, linear, tour.device, tour.pinned, 64, up);
  TIME(cudaGraphExecMemcpyNodeSetParamsToSymbol, made, to_symbol, symbol, tour.pinned, 64, 0, up);
  TIME(cudaGraphExecMemcpyNodeSetParamsFromSymbol, made, from_symbol, tour.pinned, symbol, 64, 0, down);
  TIME(cudaGraphExecMemsetNodeSetParams, made, memset, &fill);
  TIME(cudaGraphMemcpyNodeGetParams, any, &copy);
  TIME(cudaGraphMemsetNodeGetParams, memset, &fill);
}

inline void host_event_and_child_nodes(Tour& tour) {
  ScratchGraph scratch{tour};
  ScratchGraph inner{tour};
  cudaGraph_t graph = scratch.graph;
  cudaHostNodeParams function{on_host, nullptr};
  const cudaKernelNodeParams kernel = idle_kernel();
  cudaGraphNode_t host, record, wait, child;
  cudaEvent_t event = tour.event;
  UNTIMED(cudaGraphAddKernelNode, &child, inner.graph, nullptr, 0, &kernel);
  TIME(cudaGraphAddHostNode, &host, graph, nullptr, 0, &function);
  TIME(cudaGraphAddEventRecordNode, &record, graph, &host, 1, event);
  TIME(cudaGraphAddEventWaitNode, &wait, graph, &record, 1, event);
  TIME(cudaGraphAddChildGraphNode, &child, graph, &wait, 1, inner.graph);
  TIME(cudaGraphHostNodeGetParams, host, &function);
  TIME(cudaGraphHostNodeSetParams, host, &function);
  TIME(cudaGraphEventRecordNodeGetEvent, record, &event);
  TIME(cudaGraphEventRecordNodeSetEvent, record, event);
  TIME(cudaGraphEventWaitNodeGetEvent, wait, &event);
  TIME(cudaGraphEventWaitNodeSetEvent, wait, event);
  TIME(cudaGraphChildGraphNodeGetGraph, child, &graph);
  cudaGraphExec_t made = scratch.instantiate(tour);
  TIME(cudaGraphExecHostNodeSetParams, made, host, &function);
  TIME(cudaGraphExecEventRecordNodeSetEvent, made, record, event);
  TIME(cudaGraphExecEventWaitNodeSetEvent, made, wait, event);
  TIME(cudaGraphExecChildGraphNodeSetParams, made, child, inner.graph);
}

inline void allocation_nodes(Tour& tour) {
  ScratchGraph scratch{tour};
  cudaMemAllocNodeParams allocation{};
  allocation.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.poolProps.location = {cudaMemLocationTypeDevice, 0};
  allocation.bytesize = Tour::bytes;
  cudaGraphNode_t allocate, release;
  void* memory = nullptr;
  unsigned long long size = 0;
  TIME(cudaGraphAddMemAllocNode, &allocate, scratch.graph, nullptr, 0, &allocation);
  TIME(cudaGraphAddMemFreeNode, &release, scratch.graph, &allocate, 1, allocation.dptr);
  TIME(cudaGraphMemAllocNodeGetParams, allocate, &allocation);
  TIME(cudaGraphMemFreeNodeGetParams, release, &memory);
  TIME(cudaDeviceSetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, &size);
  TIME(cudaDeviceGetGraphMemAttribute, 0, cudaGraphMemAttrUsedMemHigh, &size);
  TIME(cudaDeviceGraphMemTrim, 0);
}

inline void graph_structure(Tour& tour) {
  ScratchGraph scratch{tour};
  cudaGraph_t graph = scratch.graph;
  cudaGraph_t clone = nullptr;
  cudaGraphNode_t first, second, found;
  cudaGraphNodeType type{};
  std::size_t count = 0;
  for (cudaGraphNode_t* each : {&first, &second}) TIME(cudaGraphAddEmptyNode, each, graph, nullptr, 0);
  TIME(cudaGraphAddDependencies, graph, &first, &second, NO_EDGE_DATA 1);
  TIME(cudaGraphNodeGetType, first, &type);
  TIME(cudaGraphGetNodes, graph, nullptr, &count);
  TIME(cudaGraphGetRootNodes, graph, nullptr, &count);
  TIME(cudaGraphGetEdges, graph, nullptr, nullptr, NO_EDGE_DATA & count);
  TIME(cudaGraphNodeGetDependencies, second, nullptr, NO_EDGE_DATA & count);
  TIME(cudaGraphNodeGetDependentNodes, first, nullptr, NO_EDGE_DATA & count);
  TIME(cudaGraphClone, &clone, graph);
  TIME(cudaGraphNodeFindInClone, &found, first, clone);
  UNTIMED(cudaGraphDestroy, clone);
  TIME(cudaGraphRemoveDependencies, graph, &first, &second, NO_EDGE_DATA 1);
  TIME(cudaGraphDestroyNode, second);

  cudaUserObject_t object = nullptr;
  TIME(cudaUserObjectCreate, &object, &tour, on_host, 1, cudaUserObjectNoDestructorSync);
  TIME(cudaUserObjectRetain, object, 1);
  TIME(cudaGraphRetainUserObject, graph, object, 1, 0);
  TIME(cudaGraphReleaseUserObject, graph, object, 1);
  TIME(cudaUserObjectRelease, object, 2);
}

inline void general_nodes([[maybe_unused]] Tour& tour) {
#if CUDART_VERSION >= 12030
  ScratchGraph scratch{tour};
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeKernel;
  parameters.kernel.func = address_of(do_nothing);
  parameters.kernel.gridDim = parameters.kernel.blockDim = {1, 1, 1};
  cudaGraphNode_t node = nullptr;
  TIME(cudaGraphAddNode, &node, scratch.graph, nullptr, NO_EDGE_DATA 0, &parameters);
  TIME(cudaGraphNodeSetParams, node, &parameters);
  cudaGraphExec_t made = scratch.instantiate(tour);
  TIME(cudaGraphExecNodeSetParams, made, node, &parameters);
  cudaGraphConditionalHandle handle{};
  TIME(cudaGraphConditionalHandleCreate, &handle, scratch.graph, 0, 0);
#endif
}

}  // namespace calls
