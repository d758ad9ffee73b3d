// The fake driver's graphs and events. The places are the names of the functions. A graph takes
// 50 us on the device, and the driver's memory shrinks by 2 MiB with each instantiation. At that
// place, return:-1 gives out the last handle again. A capture begins with a memset. Every kernel
// is one function, with two arguments.
#include "tests/fakes/fake_graphs.h"

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <cstring>
#include <deque>
#include <list>
#include <map>
#include <mutex>
#include <string>
#include <thread>
#include <vector>

#include "tests/fakes/script.h"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct CUgraphNode_st {
  CUgraphNodeParams parameters{};
  std::vector<CUgraphNode> parents;
  std::vector<CUgraph> bodies;
};

struct CUgraph_st {
  std::deque<CUgraphNode_st> nodes;
  std::list<CUgraph_st> bodies;

  void append(const CUgraphNodeParams& parameters) {
    nodes.push_back(
        {parameters, nodes.empty() ? std::vector<CUgraphNode>() : std::vector{&nodes.back()}});
  }
};

namespace {

std::mutex capture_mutex;
/// By the thread that began each.
std::map<std::thread::id, CUgraph> captures;
thread_local CUstreamCaptureMode capture_mode = CU_STREAM_CAPTURE_MODE_GLOBAL;
std::atomic<bool> is_capture_ruined;
std::atomic<std::size_t> instantiations;

CUresult arrive(const char* place) {
  return static_cast<CUresult>(fake::arrive(place));
}

/// Like the real driver, it allows some calls only while no capture is open.
CUresult unsafe_call() {
  const std::scoped_lock lock(capture_mutex);
  if (captures.empty() || capture_mode == CU_STREAM_CAPTURE_MODE_RELAXED) return CUDA_SUCCESS;
  is_capture_ruined = true;
  return CUDA_ERROR_STREAM_CAPTURE_UNSUPPORTED;
}

}  // namespace

bool fake::capture_kernel() {
  const std::scoped_lock lock(capture_mutex);
  const auto open = captures.find(std::this_thread::get_id());
  CUgraphNodeParams launch{CU_GRAPH_NODE_TYPE_KERNEL};
  launch.kernel = {reinterpret_cast<CUfunction>(&captures), 1, 2, 3, 4, 5, 6, 7};
  if (open != captures.end()) open->second->append(launch);
  return open != captures.end();
}

std::size_t fake::bytes_in_graphs() {
  return instantiations << 21;
}

extern "C" {

CUresult cuGetProcAddress(const char* name, void** address, int /*version*/, cuuint64_t flags,
                          CUdriverProcAddressQueryResult* /*status*/) {
  Dl_info self{};
  dladdr(reinterpret_cast<void*>(&fake::capture_kernel), &self);
  void* library = dlopen(self.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  const bool is_per_thread = (flags & CU_GET_PROC_ADDRESS_PER_THREAD_DEFAULT_STREAM) != 0;
  for (const char* suffix : {is_per_thread ? "_ptsz" : "_v2", "_v2", ""}) {
    *address = dlsym(library, (name + std::string(suffix)).c_str());
    if (*address != nullptr) return CUDA_SUCCESS;
  }
  return CUDA_ERROR_NOT_FOUND;
}

CUresult cuStreamBeginCapture(CUstream /*stream*/, CUstreamCaptureMode /*mode*/) {
  const std::scoped_lock lock(capture_mutex);
  CUgraphNodeParams memset{CU_GRAPH_NODE_TYPE_MEMSET};
  memset.memset = {.dst = 0x7f0012345600, .elementSize = 4, .width = 100, .height = 1};
  (captures[std::this_thread::get_id()] = new CUgraph_st)->append(memset);
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream /*stream*/, CUgraph* graph) {
  const CUresult result = arrive("cuStreamEndCapture");
  const std::scoped_lock lock(capture_mutex);
  *graph = captures.extract(std::this_thread::get_id()).mapped();
  return is_capture_ruined ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : result;
}

CUresult cuStreamIsCapturing(CUstream /*stream*/, CUstreamCaptureStatus* status) {
  const std::scoped_lock lock(capture_mutex);
  *status = captures.contains(std::this_thread::get_id()) ? CU_STREAM_CAPTURE_STATUS_ACTIVE
                                                          : CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}

CUresult cuGraphAddNode_v2(CUgraphNode* node, CUgraph graph, const CUgraphNode* parents,
                           const CUgraphEdgeData* /*edges*/, size_t count,
                           CUgraphNodeParams* parameters) {
  *node = &graph->nodes.emplace_back(CUgraphNode_st{*parameters, {parents, parents + count}});
  if (parameters->type != CU_GRAPH_NODE_TYPE_CONDITIONAL) return CUDA_SUCCESS;
  (*node)->bodies = {&graph->bodies.emplace_back()};
  parameters->conditional.phGraph_out = (*node)->bodies.data();
  return CUDA_SUCCESS;
}

// Last first, since the driver promises no order.
CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  *count = graph->nodes.size();
  for (std::size_t node = 0; nodes != nullptr && node < *count; ++node)
    nodes[node] = &graph->nodes[*count - 1 - node];
  return CUDA_SUCCESS;
}

CUresult cuGraphGetEdges_v2(CUgraph graph, CUgraphNode* from, CUgraphNode* to,
                            CUgraphEdgeData* /*data*/, size_t* count) {
  *count = 0;
  for (CUgraphNode_st& node : graph->nodes) {
    for (CUgraphNode parent : node.parents) {
      if (from != nullptr) std::tie(from[*count], to[*count]) = std::pair(parent, &node);
      ++*count;
    }
  }
  return arrive("cuGraphGetEdges");
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  *type = node->parameters.type;
  return CUDA_SUCCESS;
}

CUresult cuGraphKernelNodeGetParams(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS* parameters) {
  std::memcpy(parameters, &node->parameters.kernel, sizeof *parameters);
  return CUDA_SUCCESS;
}

CUresult cuGraphMemsetNodeGetParams(CUgraphNode node, CUDA_MEMSET_NODE_PARAMS* parameters) {
  std::memcpy(parameters, &node->parameters.memset, sizeof *parameters);
  return CUDA_SUCCESS;
}

CUresult cuFuncGetName(const char** name, CUfunction /*function*/) {
  *name = "_Z6secretPfi";
  return CUDA_SUCCESS;
}

CUresult cuFuncGetParamInfo(CUfunction /*function*/, size_t index, size_t* offset, size_t* size) {
  *offset = 8 * index;
  *size = 4;
  return index < 2 ? arrive("cuFuncGetParamInfo") : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuGraphExecKernelNodeSetParams(CUgraphExec /*executable*/, CUgraphNode /*node*/,
                                        const CUDA_KERNEL_NODE_PARAMS* /*parameters*/) {
  return CUDA_SUCCESS;
}

CUresult cuGraphExecDestroy(CUgraphExec /*executable*/) {
  return CUDA_SUCCESS;
}

CUresult cuGraphInstantiateWithFlags(CUgraphExec* executable, CUgraph /*graph*/,
                                     unsigned long long /*flags*/) {
  const int result = fake::arrive("cuGraphInstantiate");
  if (result >= 0) ++instantiations;
  // NOLINTNEXTLINE(performance-no-int-to-ptr)
  *executable = reinterpret_cast<CUgraphExec>(1 + instantiations);
  return static_cast<CUresult>(std::max(result, 0));
}

CUresult cuGraphExecUpdate(CUgraphExec /*executable*/, CUgraph /*graph*/,
                           CUgraphExecUpdateResultInfo* /*info*/) {
  return arrive("cuGraphExecUpdate");
}

CUresult cuGraphLaunch(CUgraphExec /*executable*/, CUstream /*stream*/) {
  fake::pay_for_cupti();
  return arrive("cuGraphLaunch");
}

CUresult cuGraphLaunch_ptsz(CUgraphExec /*executable*/, CUstream /*stream*/) {
  return arrive("cuGraphLaunch_ptsz");
}

CUresult cuGraphDestroy(CUgraph graph) {
  delete graph;
  return CUDA_SUCCESS;
}

CUresult cuStreamSynchronize(CUstream /*stream*/) {
  return arrive("cuStreamSynchronize");
}

CUresult cuCtxGetId(CUcontext /*context*/, unsigned long long* id) {
  *id = 1;
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent* event, unsigned /*flags*/) {
  *event = reinterpret_cast<CUevent>(&capture_mutex);
  return CUDA_SUCCESS;
}

CUresult cuEventRecord(CUevent /*event*/, CUstream stream) {
  return arrive(stream == CU_STREAM_PER_THREAD ? "per_thread_event" : "event");
}

#undef cuEventElapsedTime
CUresult cuEventElapsedTime(float* milliseconds, CUevent /*start*/, CUevent /*end*/) {
  *milliseconds = 0.05F;
  return unsafe_call();
}

CUresult cuEventDestroy(CUevent /*event*/) {
  return CUDA_SUCCESS;
}
}
// NOLINTEND(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
