// A program whose graphs have every kind of node, edge and update that a replay can build.
#include <cuda_runtime.h>

#include <array>
#include <cstdio>
#include <cstdlib>
#include <vector>

namespace {

constexpr int kLaunches = 20;

void check(cudaError_t error, int line) {
  if (error == cudaSuccess) return;
  std::printf("line %d: %s\n", line, cudaGetErrorName(error));
  std::exit(1);
}
#define CHECK(call) check(call, __LINE__)

struct Work {
  long long cycles;
  cudaGraphConditionalHandle condition;
  unsigned* count;
  /// With a count, the condition is set to whether it has yet to reach this. Without, to this.
  unsigned value;
  std::array<char, 500> padding;
};

__global__ void work(Work self) {
  if (threadIdx.x != 0 || blockIdx.x != 0) return;
  for (const long long begin = clock64(); clock64() - begin < self.cycles;) {
  }
  if (self.count != nullptr) *self.count = (*self.count + 1) % self.value;
  if (self.condition != 0)
    cudaGraphSetConditional(self.condition, self.count != nullptr ? *self.count : self.value);
}

/// Adds each node after those in `last`.
struct Builder {
  cudaGraph_t graph;
  std::vector<cudaGraphNode_t> last;

  cudaGraphNode_t add(cudaGraphNodeParams& parameters, const cudaGraphEdgeData* edge = nullptr) {
    cudaGraphNode_t node = nullptr;
#if CUDART_VERSION >= 13000
    CHECK(cudaGraphAddNode(&node, graph, last.data(), edge, last.size(), &parameters));
#else
    CHECK(cudaGraphAddNode_v2(&node, graph, last.data(), edge, last.size(), &parameters));
#endif
    last = {node};
    return node;
  }

  cudaGraphNode_t kernel(Work argument = {}, const cudaGraphEdgeData* edge = nullptr) {
    void* address = &argument;
    cudaGraphNodeParams parameters{cudaGraphNodeTypeKernel};
    parameters.kernel = {reinterpret_cast<void*>(work), {4, 1, 1}, {64, 1, 1}, 2048, &address};
    return add(parameters, edge);
  }

  /// With a kernel before it that sets its condition.
  cudaGraph_t* conditional(cudaGraphConditionalNodeType type, unsigned bodies, unsigned value,
                           cudaGraphConditionalHandle& condition) {
    CHECK(cudaGraphConditionalHandleCreate(&condition, graph));
    kernel({0, condition, nullptr, value});
    cudaGraphNodeParams parameters{cudaGraphNodeTypeConditional};
    parameters.conditional = {condition, type, bodies};
    add(parameters);
    return parameters.conditional.phGraph_out;
  }
};

Builder new_graph() {
  cudaGraph_t graph = nullptr;
  CHECK(cudaGraphCreate(&graph, 0));
  return {graph};
}

char* device_memory() {
  char* memory = nullptr;
  CHECK(cudaMalloc(&memory, 1 << 20));
  CHECK(cudaMemset(memory, 0, 1 << 20));
  return memory;
}

void add_side_by_side(Builder& top) {
  char* pinned = nullptr;
  cudaEvent_t event = nullptr;
  CHECK(cudaMallocHost(&pinned, 1 << 20));
  CHECK(cudaEventCreate(&event));
  std::array<cudaGraphNodeParams, 5> all = {{{cudaGraphNodeTypeMemset},
                                             {cudaGraphNodeTypeMemcpy},
                                             {cudaGraphNodeTypeHost},
                                             {cudaGraphNodeTypeEventRecord},
                                             {cudaGraphNodeTypeEmpty}}};
  all[0].memset = {device_memory(), 0, 0, 4, 1000, 1};
  cudaMemcpy3DParms& copy = all[1].memcpy.copyParams;
  copy.srcPtr = {device_memory(), 512, 300, 7};
  copy.dstPtr = {pinned, 300, 300, 7};
  copy.extent = {300, 7, 1};
  copy.kind = cudaMemcpyDeviceToHost;
  all[2].host = {[](void* /*data*/) {}, nullptr};
  all[3].eventRecord = {event};
  std::vector<cudaGraphNode_t> ends;
  ends.reserve(all.size());
  for (cudaGraphNodeParams& parameters : all) ends.push_back(Builder(top).add(parameters));
  top.last = ends;
}

cudaGraph_t with_plain_nodes() {
  Builder top = new_graph();
  top.kernel({100'000});
  add_side_by_side(top);
  Builder child = new_graph();
  child.kernel({40'000});
  child.kernel();
  cudaGraphNodeParams parameters{cudaGraphNodeTypeGraph};
  parameters.graph.graph = child.graph;
  top.add(parameters);

  cudaLaunchAttributeValue value{};
  value.cooperative = 1;
  CHECK(cudaGraphKernelNodeSetAttribute(top.kernel(), cudaLaunchAttributeCooperative, &value));
  int major = 0;
  CHECK(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, 0));
  if (major >= 9) {
    value.clusterDim = {2, 1, 1};
    CHECK(
        cudaGraphKernelNodeSetAttribute(top.kernel(), cudaLaunchAttributeClusterDimension, &value));
    const cudaGraphEdgeData early{cudaGraphKernelNodePortProgrammatic, 0,
                                  cudaGraphDependencyTypeProgrammatic};
    top.kernel({}, &early);
  }

  cudaGraphNodeParams allocation{cudaGraphNodeTypeMemAlloc};
  allocation.alloc.poolProps.allocType = cudaMemAllocationTypePinned;
  allocation.alloc.poolProps.location.type = cudaMemLocationTypeDevice;
  allocation.alloc.bytesize = 3 << 20;
  top.add(allocation);
  top.kernel();
  cudaGraphNodeParams release{cudaGraphNodeTypeMemFree};
  release.free.dptr = allocation.alloc.dptr;
  top.add(release);
  return top.graph;
}

/// Five trips, each with a loop of three and an IF that is not taken. Then an IF that is.
cudaGraph_t with_conditionals() {
  auto* counts = reinterpret_cast<unsigned*>(device_memory());
  Builder top = new_graph();
  cudaGraphConditionalHandle outer = 0;
  cudaGraphConditionalHandle other = 0;
  Builder body{*top.conditional(cudaGraphCondTypeWhile, 1, 1, outer)};
  Builder inner{*body.conditional(cudaGraphCondTypeWhile, 1, 1, other)};
  inner.kernel({20'000, other, counts, 3});
  Builder{*body.conditional(cudaGraphCondTypeIf, 1, 0, other)}.kernel();
  body.kernel({0, outer, counts + 1, 5});
  Builder{*top.conditional(cudaGraphCondTypeIf, 1, 1, other)}.kernel();
  return top.graph;
}

cudaGraph_t captured_chain(cudaStream_t stream, unsigned value) {
  Work argument{10'000, 0, nullptr, value};
  void* address = &argument;
  cudaGraph_t graph = nullptr;
  CHECK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
  for (int node = 0; node < 10; ++node)
    CHECK(cudaLaunchKernel(reinterpret_cast<const void*>(work), {1}, {32}, &address, 0, stream));
  CHECK(cudaStreamEndCapture(stream, &graph));
  return graph;
}

template <typename Update>
void run(cudaGraph_t graph, cudaStream_t stream, Update update) {
  cudaGraphExec_t exec = nullptr;
  CHECK(cudaGraphInstantiate(&exec, graph));
  for (unsigned launch = 0; launch < kLaunches; ++launch) {
    update(exec, launch);
    CHECK(cudaGraphLaunch(exec, stream));
    CHECK(cudaStreamSynchronize(stream));
  }
  CHECK(cudaGraphExecDestroy(exec));
  CHECK(cudaGraphDestroy(graph));
}

void run_with_node_updates(cudaStream_t stream) {
  Builder top = new_graph();
  const std::array nodes = {top.kernel(), top.kernel(), top.kernel()};
  Builder child = new_graph();
  child.kernel({10'000});
  cudaGraphNodeParams parameters{cudaGraphNodeTypeGraph};
  parameters.graph.graph = child.graph;
  cudaGraphNode_t holder = top.add(parameters);
  run(top.graph, stream, [&](cudaGraphExec_t exec, unsigned launch) {
    cudaKernelNodeParams same{};
    CHECK(cudaGraphKernelNodeGetParams(nodes[1], &same));
    CHECK(cudaGraphExecKernelNodeSetParams(exec, nodes[1], &same));
    CHECK(cudaGraphNodeSetEnabled(exec, nodes[2], launch % 2));
    CHECK(cudaGraphExecChildGraphNodeSetParams(exec, holder, child.graph));
  });
}

}  // namespace

int main() {
  cudaStream_t stream = nullptr;
  CHECK(cudaStreamCreate(&stream));
  const auto no_update = [](cudaGraphExec_t /*exec*/, unsigned /*launch*/) {};
  run(with_plain_nodes(), stream, no_update);
  run(with_conditionals(), stream, no_update);
  run(captured_chain(stream, 0), stream, [&](cudaGraphExec_t exec, unsigned launch) {
    cudaGraph_t changed = captured_chain(stream, launch);
    cudaGraphExecUpdateResultInfo result{};
    CHECK(cudaGraphExecUpdate(exec, changed, &result));
    CHECK(cudaGraphDestroy(changed));
  });
  run_with_node_updates(stream);
}
