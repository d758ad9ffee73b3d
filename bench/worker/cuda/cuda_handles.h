#pragma once

#include <memory>
#include <vector>

#include "bench/worker/cuda/cuda_check.h"
#include "kernels/kernel_call.h"
#include "support/clock.h"

/// Owners of CUDA runtime objects, and checked calls on them.
namespace graphbench::worker {

using kernels::KernelCall;

struct Release {
  void operator()(cudaStream_t stream) const {
    defer_check(cudaStreamDestroy(stream), "cudaStreamDestroy");
  }
  void operator()(cudaEvent_t event) const {
    defer_check(cudaEventDestroy(event), "cudaEventDestroy");
  }
  void operator()(cudaGraph_t graph) const {
    defer_check(cudaGraphDestroy(graph), "cudaGraphDestroy");
  }
  void operator()(cudaGraphExec_t exec) const {
    defer_check(cudaGraphExecDestroy(exec), "cudaGraphExecDestroy");
  }
};
struct ReleaseDeviceMemory {
  void operator()(void* memory) const { defer_check(cudaFree(memory), "cudaFree"); }
};
struct ReleasePinnedMemory {
  void operator()(void* memory) const { defer_check(cudaFreeHost(memory), "cudaFreeHost"); }
};

using Stream = std::unique_ptr<CUstream_st, Release>;
using CudaEvent = std::unique_ptr<CUevent_st, Release>;
using Graph = std::unique_ptr<CUgraph_st, Release>;
using GraphExec = std::unique_ptr<CUgraphExec_st, Release>;
template <typename T>
using Pinned = std::unique_ptr<T, ReleasePinnedMemory>;

inline Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return Stream(stream);
}

inline CudaEvent make_event(unsigned flags = cudaEventDefault) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return CudaEvent(event);
}

inline Graph make_graph() {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "cudaGraphCreate");
  return Graph(graph);
}

inline GraphExec instantiate(const Graph& graph, unsigned long long flags = 0) {
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiate(&exec, graph.get(), flags), "cudaGraphInstantiate");
  return GraphExec(exec);
}

inline Graph clone(const Graph& graph) {
  cudaGraph_t copy = nullptr;
  check(cudaGraphClone(&copy, graph.get()), "cudaGraphClone");
  return Graph(copy);
}

inline void upload(const GraphExec& exec, const Stream& stream) {
  check(cudaGraphUpload(exec.get(), stream.get()), "cudaGraphUpload");
}

inline void record(const CudaEvent& event, const Stream& stream) {
  check(cudaEventRecord(event.get(), stream.get()), "cudaEventRecord");
}

inline double elapsed_ns(const CudaEvent& begin, const CudaEvent& end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, begin.get(), end.get()), "cudaEventElapsedTime");
  return static_cast<double>(milliseconds) * kMillisecond;
}

inline int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

inline int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "cudaDeviceGetAttribute");
  return value;
}

inline void launch(const KernelCall& call, const Stream& stream) {
  void* argument = call.argument();
  check(cudaLaunchKernel(call.function(), dim3(1), dim3(1), &argument, 0, stream.get()),
        "cudaLaunchKernel");
}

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
inline unsigned replay(const GraphExec& exec, const Stream& stream) {
  constexpr unsigned kLaunches = 3;
  for (unsigned i = 0; i < kLaunches; ++i) launch(exec, stream);
  synchronize(stream);
  return kLaunches;
}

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
    // The copy may still be under way, and our streams do not wait for the default stream.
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
