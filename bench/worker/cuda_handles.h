#pragma once

#include <memory>
#include <span>
#include <vector>

#include "bench/worker/cuda_check.h"
#include "kernels/kernel_call.h"

/// Owners of CUDA runtime objects, and checked calls on them.
namespace graphbench::worker {

using kernels::KernelCall;

struct Release {
  void operator()(cudaStream_t stream) const;
  void operator()(cudaEvent_t event) const;
  void operator()(cudaGraph_t graph) const;
  void operator()(cudaGraphExec_t exec) const;
};
struct ReleaseDeviceMemory {
  void operator()(void* memory) const;
};
struct ReleasePinnedMemory {
  void operator()(void* memory) const;
};

using Stream = std::unique_ptr<CUstream_st, Release>;
using Event = std::unique_ptr<CUevent_st, Release>;
using Graph = std::unique_ptr<CUgraph_st, Release>;
using GraphExec = std::unique_ptr<CUgraphExec_st, Release>;
template <typename T>
using Pinned = std::unique_ptr<T, ReleasePinnedMemory>;

Stream make_stream();
Event make_event(unsigned flags = cudaEventDefault);
Graph make_graph();
GraphExec instantiate(const Graph& graph, unsigned long long flags = 0);

cudaGraphNode_t add_kernel_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> parents,
                                const KernelCall& call);
/// CUDA writes a node's results, such as a conditional's body graphs, into `parameters`.
cudaGraphNode_t add_node(cudaGraph_t graph, std::span<const cudaGraphNode_t> parents,
                         cudaGraphNodeParams& parameters);

void launch(const KernelCall& call, const Stream& stream);

inline void launch(const GraphExec& exec, const Stream& stream) {
  check(cudaGraphLaunch(exec.get(), stream.get()), "cudaGraphLaunch");
}

inline void synchronize(const Stream& stream) {
  check(cudaStreamSynchronize(stream.get()), "cudaStreamSynchronize");
}

inline void synchronize_device() {
  check(cudaDeviceSynchronize(), "cudaDeviceSynchronize");
}

template <typename Work>
void launch_and_wait(const Work& work, const Stream& stream) {
  launch(work, stream);
  synchronize(stream);
}

/// One value in host memory that the device can reach at the same address.
template <typename T>
Pinned<T> make_pinned() {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, sizeof(T), cudaHostAllocMapped), "cudaHostAlloc");
  return Pinned<T>(new (memory) T{});
}

template <typename T>
class DeviceArray {
 public:
  explicit DeviceArray(const std::vector<T>& values) : size_(values.size()) {
    void* memory = nullptr;
    check(cudaMalloc(&memory, bytes()), "cudaMalloc");
    memory_.reset(static_cast<T*>(memory));
    check(cudaMemcpy(data(), values.data(), bytes(), cudaMemcpyHostToDevice), "cudaMemcpy");
    // The copy may still be under way, and our streams do not wait for the default one.
    synchronize_device();
  }
  /// Filled with zeros.
  explicit DeviceArray(std::size_t size) : DeviceArray(std::vector<T>(size)) {}

  [[nodiscard]] T* data() const { return memory_.get(); }

  /// Waits for all work on the device first.
  [[nodiscard]] std::vector<T> read() const {
    synchronize_device();
    std::vector<T> values(size_);
    check(cudaMemcpy(values.data(), data(), bytes(), cudaMemcpyDeviceToHost), "cudaMemcpy");
    return values;
  }

 private:
  [[nodiscard]] std::size_t bytes() const { return size_ * sizeof(T); }

  std::size_t size_;
  std::unique_ptr<T, ReleaseDeviceMemory> memory_;
};

}  // namespace graphbench::worker
