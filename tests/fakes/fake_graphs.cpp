// The fake driver's graphs and events. The places are the names of the functions. A graph takes
// 50 us on the device, and the driver's memory shrinks by 2 MiB with each instantiation. At that
// place, return:-1 gives out the last handle again.
#include "tests/fakes/fake_graphs.h"

#include <cuda.h>
#include <dlfcn.h>

#include <atomic>
#include <map>
#include <mutex>
#include <string>
#include <thread>

#include "tests/fakes/script.h"

// NOLINTBEGIN(readability-identifier-naming, readability-inconsistent-declaration-parameter-name)
struct CUgraph_st {
  std::size_t kernels = 0;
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
  if (open != captures.end()) ++open->second->kernels;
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
  captures[std::this_thread::get_id()] = new CUgraph_st;
  return CUDA_SUCCESS;
}

CUresult cuStreamEndCapture(CUstream /*stream*/, CUgraph* graph) {
  const CUresult result = arrive("cuStreamEndCapture");
  const std::scoped_lock lock(capture_mutex);
  *graph = captures.extract(std::this_thread::get_id()).mapped();
  return is_capture_ruined ? CUDA_ERROR_STREAM_CAPTURE_INVALIDATED : result;
}

CUresult cuStreamIsCapturing(CUstream /*stream*/, CUstreamCaptureStatus* status) {
  *status = CU_STREAM_CAPTURE_STATUS_NONE;
  return CUDA_SUCCESS;
}

CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode* mode) {
  std::swap(*mode, capture_mode);
  return CUDA_SUCCESS;
}

CUresult cuGraphGetNodes(CUgraph graph, CUgraphNode* nodes, size_t* count) {
  *count = graph->kernels + 1;
  // The first node is a memset, and the only one that is not null.
  if (nodes != nullptr) nodes[0] = reinterpret_cast<CUgraphNode>(graph);
  return CUDA_SUCCESS;
}

CUresult cuGraphNodeGetType(CUgraphNode node, CUgraphNodeType* type) {
  *type = node != nullptr ? CU_GRAPH_NODE_TYPE_MEMSET : CU_GRAPH_NODE_TYPE_KERNEL;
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
