#pragma once

#include <memory>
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

Graph clone(const Graph& graph);
void upload(const GraphExec& exec, const Stream& stream);

void record(const Event& event, const Stream& stream);
double elapsed_ns(const Event& begin, const Event& end);

int current_device();
int device_attribute(cudaDeviceAttr attribute);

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

/// Launches the graph a few times with no synchronize in between, waits, and returns how often.
unsigned replay(const GraphExec& exec, const Stream& stream);

/// Zeroed values in host memory that the device can reach at the same address.
template <typename T>
Pinned<T> make_pinned(std::size_t count = 1) {
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, count * sizeof(T), cudaHostAllocMapped), "cudaHostAlloc");
  std::uninitialized_value_construct_n(static_cast<T*>(memory), count);
  return Pinned<T>(static_cast<T*>(memory));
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
