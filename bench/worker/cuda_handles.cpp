#include "bench/worker/cuda_handles.h"

#include "support/clock.h"

namespace graphbench::worker {

void Release::operator()(cudaStream_t stream) const {
  defer_check(cudaStreamDestroy(stream), "cudaStreamDestroy");
}

void Release::operator()(cudaEvent_t event) const {
  defer_check(cudaEventDestroy(event), "cudaEventDestroy");
}

void Release::operator()(cudaGraph_t graph) const {
  defer_check(cudaGraphDestroy(graph), "cudaGraphDestroy");
}

void Release::operator()(cudaGraphExec_t exec) const {
  defer_check(cudaGraphExecDestroy(exec), "cudaGraphExecDestroy");
}

void ReleaseDeviceMemory::operator()(void* memory) const {
  defer_check(cudaFree(memory), "cudaFree");
}

void ReleasePinnedMemory::operator()(void* memory) const {
  defer_check(cudaFreeHost(memory), "cudaFreeHost");
}

Stream make_stream() {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), "cudaStreamCreateWithFlags");
  return Stream(stream);
}

Event make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, flags), "cudaEventCreateWithFlags");
  return Event(event);
}

Graph make_graph() {
  cudaGraph_t graph = nullptr;
  check(cudaGraphCreate(&graph, 0), "cudaGraphCreate");
  return Graph(graph);
}

GraphExec instantiate(const Graph& graph, unsigned long long flags) {
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiate(&exec, graph.get(), flags), "cudaGraphInstantiate");
  return GraphExec(exec);
}

Graph clone(const Graph& graph) {
  cudaGraph_t copy = nullptr;
  check(cudaGraphClone(&copy, graph.get()), "cudaGraphClone");
  return Graph(copy);
}

void upload(const GraphExec& exec, const Stream& stream) {
  check(cudaGraphUpload(exec.get(), stream.get()), "cudaGraphUpload");
}

void record(const Event& event, const Stream& stream) {
  check(cudaEventRecord(event.get(), stream.get()), "cudaEventRecord");
}

double elapsed_ns(const Event& begin, const Event& end) {
  float milliseconds = 0;
  check(cudaEventElapsedTime(&milliseconds, begin.get(), end.get()), "cudaEventElapsedTime");
  return static_cast<double>(milliseconds) * kMillisecond;
}

int current_device() {
  int device = 0;
  check(cudaGetDevice(&device), "cudaGetDevice");
  return device;
}

int device_attribute(cudaDeviceAttr attribute) {
  int value = 0;
  check(cudaDeviceGetAttribute(&value, attribute, current_device()), "cudaDeviceGetAttribute");
  return value;
}

unsigned replay(const GraphExec& exec, const Stream& stream) {
  constexpr unsigned kLaunches = 3;
  for (unsigned i = 0; i < kLaunches; ++i) launch(exec, stream);
  synchronize(stream);
  return kLaunches;
}

void launch(const KernelCall& call, const Stream& stream) {
  void* argument = call.argument();
  check(cudaLaunchKernel(call.function(), dim3(1), dim3(1), &argument, 0, stream.get()),
        "cudaLaunchKernel");
}

}  // namespace graphbench::worker
