#pragma once

#include <vector>

#include "bench/worker/cuda/cuda_handles.h"
#include "model/failure.h"

/// Checked calls on graphs, in one form for every toolkit. CUDA 13 gave several of them an argument
/// for edge data.
namespace graphbench::worker {

using Nodes = std::vector<cudaGraphNode_t>;

inline cudaGraphNode_t add_node(cudaGraph_t graph, const Nodes& parents,
                                cudaGraphNodeParams& parameters) {
  cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
  check(cudaGraphAddNode(&node, graph, parents.data(), nullptr, parents.size(), &parameters),
        "cudaGraphAddNode");
#else
  check(cudaGraphAddNode(&node, graph, parents.data(), parents.size(), &parameters),
        "cudaGraphAddNode");
#endif
  return node;
}

inline void add_edge(cudaGraph_t graph, cudaGraphNode_t from, cudaGraphNode_t to,
                     const cudaGraphEdgeData& edge) {
#if CUDART_VERSION >= 13000
  check(cudaGraphAddDependencies(graph, &from, &to, &edge, 1), "cudaGraphAddDependencies");
#else
  check(cudaGraphAddDependencies_v2(graph, &from, &to, &edge, 1), "cudaGraphAddDependencies");
#endif
}

inline void require_memory_pools() {
  if (device_attribute(cudaDevAttrMemoryPoolsSupported) == 0)
    throw Unsupported("a GPU with memory pools is needed for allocation nodes");
}

inline cudaMemAllocNodeParams allocation_parameters(std::size_t bytes) {
  cudaMemAllocNodeParams parameters{};
  parameters.poolProps.allocType = cudaMemAllocationTypePinned;
  parameters.poolProps.location.type = cudaMemLocationTypeDevice;
  parameters.poolProps.location.id = current_device();
  parameters.bytesize = bytes;
  return parameters;
}

/// A capture in progress.
struct OpenCapture {
  cudaGraph_t graph = nullptr;
  /// The nodes that the next captured node will wait for. They are valid until the next call on the
  /// stream.
  const cudaGraphNode_t* last = nullptr;
  std::size_t last_count = 0;
};

inline OpenCapture open_capture(cudaStream_t stream) {
  OpenCapture open;
  cudaStreamCaptureStatus status{};
#if CUDART_VERSION >= 13000
  const cudaGraphEdgeData* edges = nullptr;
  check(cudaStreamGetCaptureInfo(stream, &status, nullptr, &open.graph, &open.last, &edges,
                                 &open.last_count),
        "cudaStreamGetCaptureInfo");
#else
  check(
      cudaStreamGetCaptureInfo(stream, &status, nullptr, &open.graph, &open.last, &open.last_count),
      "cudaStreamGetCaptureInfo");
#endif
  return open;
}

/// Has the next node that the stream captures wait for these, and no others.
inline void continue_capture_after(cudaStream_t stream, Nodes nodes) {
#if CUDART_VERSION >= 13000
  check(cudaStreamUpdateCaptureDependencies(stream, nodes.data(), nullptr, nodes.size(),
                                            cudaStreamSetCaptureDependencies),
        "cudaStreamUpdateCaptureDependencies");
#else
  check(cudaStreamUpdateCaptureDependencies(stream, nodes.data(), nodes.size(),
                                            cudaStreamSetCaptureDependencies),
        "cudaStreamUpdateCaptureDependencies");
#endif
}

}  // namespace graphbench::worker
