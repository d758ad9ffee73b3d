#pragma once

#include <array>
#include <cstdint>
#include <string_view>

/// The functions of the driver that the tap watches, and what their arguments mean.
namespace graphbench {

/// What an event of a trace is about.
enum class Call : std::uint8_t {
  none,
  // The phases of a start. `attach` is graphbench setting up a profiler state.
  attach,
  init,
  context,
  module,
  // The life of a graph.
  begin_capture,
  end_capture,
  instantiate,
  upload,
  launch,
  update,
  destroy_graph,
  destroy_executable,
  // Work for a stream. A blocking copy also waits for it.
  kernel,
  host_function,
  memset,
  copy,
  blocking_copy,
  // Other calls.
  wait,
  allocate,
  free,
  pin,
  unload,
  query,
  // The order of work on different streams.
  record_event,
  await_event,
  // The tap acts on these calls, but writes no event for them.
  add_node,
  find_function,
  // These events are not driver calls. model/trace.h says what they hold.
  driver_entered,
  cpu_time,
  range,
  site,
  device_time,
  device_work,
  memory,
  repeated_instantiation,
  own_profiler,
  exit,
};

constexpr bool is_startup_call(Call call) {
  return call >= Call::attach && call <= Call::module;
}

constexpr bool is_graph_call(Call call) {
  return call >= Call::begin_capture && call <= Call::destroy_executable;
}

/// Where a function has an argument, counted from 0.
struct ArgumentPlaces {
  static constexpr int kNone = -1;
  /// The value is a field of the CUlaunchConfig that the first argument points to.
  static constexpr int kInConfig = -2;

  /// The kernel, module, graph, event or address that the call acts on. A `module` call that has a
  /// subject is traced only the first time for that subject.
  int subject = kNone;
  /// The name of a symbol in the module that is the subject.
  int name = kNone;
  int stream = kNone;
  int bytes = kNone;
  /// The first of a kernel's three sizes of grid.
  int grid = kNone;
  /// The output argument through which the call returns the subject that it made.
  int made = kNone;
  /// The image of a module, or the name of its file.
  int image = kNone;
  int image_file = kNone;
};

struct DriverFunctionInfo {
  /// The name that cuGetProcAddress takes, which has no version suffix.
  std::string_view name;
  Call call = Call::none;
  ArgumentPlaces places;

  [[nodiscard]] constexpr bool loads_module() const {
    return places.image >= 0 || places.image_file >= 0;
  }
  /// Whether the call allocates or pins memory. Creating a stream does not, and neither does
  /// mapping memory that is already allocated.
  [[nodiscard]] constexpr bool gives_memory() const {
    return call == Call::pin || (call == Call::allocate && !name.starts_with("cuStream") &&
                                 name != "cuMemMap" && name != "cuMemSetAccess");
  }
};

// One line watches a function: F(name, its symbols, Call, ArgumentPlaces). Each has the symbols
// NAME and NAME_v2. PLAIN adds _v3 and _v4, and PTSZ and PTDS add that suffix to both. A function
// may have up to 12 arguments, all integers or pointers.
//
// cuDeviceGet must never be here: CUPTI finds the driver's file from its address. Calls that take
// about as long as their timing would, such as cuCtxGetDevice and cuEventQuery, are left alone.
// clang-format off
#define GRAPHBENCH_DRIVER_FUNCTIONS(F) \
  F(cuGetProcAddress, PLAIN, find_function, ) \
  F(cuInit, PLAIN, init, ) \
  F(cuCtxCreate, PLAIN, context, ) \
  F(cuDevicePrimaryCtxRetain, PLAIN, context, ) \
  F(cuGreenCtxCreate, PLAIN, context, ) \
  \
  F(cuModuleLoad, PLAIN, module, .image_file = 1) \
  F(cuModuleLoadData, PLAIN, module, .image = 1) \
  F(cuModuleLoadDataEx, PLAIN, module, .image = 1) \
  F(cuModuleLoadFatBinary, PLAIN, module, .image = 1) \
  F(cuLibraryLoadData, PLAIN, module, .image = 1) \
  F(cuLibraryLoadFromFile, PLAIN, module, .image_file = 1) \
  F(cuLinkAddData, PLAIN, module, ) \
  F(cuLinkAddFile, PLAIN, module, ) \
  F(cuLinkComplete, PLAIN, module, ) \
  F(cuModuleGetFunction, PLAIN, module, .subject = 1, .name = 2) \
  F(cuLibraryGetKernel, PLAIN, module, .subject = 1, .name = 2) \
  F(cuLibraryGetGlobal, PLAIN, module, .subject = 2, .name = 3) \
  F(cuLibraryGetModule, PLAIN, module, .subject = 1) \
  F(cuKernelGetFunction, PLAIN, module, .subject = 1) \
  F(cuFuncLoad, PLAIN, module, .subject = 0) \
  F(cuFuncGetAttribute, PLAIN, module, .subject = 2) \
  F(cuFuncSetAttribute, PLAIN, module, .subject = 0) \
  F(cuModuleUnload, PLAIN, unload, .subject = 0) \
  F(cuLibraryUnload, PLAIN, unload, .subject = 0) \
  \
  F(cuLaunchKernel, PTSZ, kernel, .subject = 0, .stream = 8, .grid = 1) \
  F(cuLaunchKernelEx, PTSZ, kernel, .subject = 1, .stream = ArgumentPlaces::kInConfig, \
    .grid = ArgumentPlaces::kInConfig) \
  F(cuLaunchCooperativeKernel, PTSZ, kernel, .subject = 0, .stream = 8, .grid = 1) \
  F(cuLaunchCooperativeKernelMultiDevice, PLAIN, kernel, ) \
  F(cuLaunch, PLAIN, kernel, .subject = 0) \
  F(cuLaunchGrid, PLAIN, kernel, .subject = 0) \
  F(cuLaunchGridAsync, PLAIN, kernel, .subject = 0, .stream = 3) \
  F(cuLaunchHostFunc, PTSZ, host_function, .stream = 0) \
  F(cuStreamAddCallback, PTSZ, host_function, .stream = 0) \
  \
  F(cuMemcpy, PTDS, blocking_copy, .bytes = 2) \
  F(cuMemcpyHtoD, PTDS, blocking_copy, .bytes = 2) \
  F(cuMemcpyDtoH, PTDS, blocking_copy, .bytes = 2) \
  F(cuMemcpyHtoA, PTDS, blocking_copy, .bytes = 3) \
  F(cuMemcpyAtoH, PTDS, blocking_copy, .bytes = 3) \
  F(cuMemcpy2D, PTDS, blocking_copy, ) \
  F(cuMemcpy2DUnaligned, PTDS, blocking_copy, ) \
  F(cuMemcpy3D, PTDS, blocking_copy, ) \
  F(cuMemcpyDtoD, PTDS, copy, .bytes = 2) \
  F(cuMemcpyDtoA, PTDS, copy, .bytes = 3) \
  F(cuMemcpyAtoD, PTDS, copy, .bytes = 3) \
  F(cuMemcpyAtoA, PTDS, copy, .bytes = 4) \
  F(cuMemcpyPeer, PTDS, copy, .bytes = 4) \
  F(cuMemcpy3DPeer, PTDS, copy, ) \
  F(cuMemcpyAsync, PTSZ, copy, .subject = 0, .stream = 3, .bytes = 2) \
  F(cuMemcpyHtoDAsync, PTSZ, copy, .stream = 3, .bytes = 2) \
  F(cuMemcpyDtoHAsync, PTSZ, copy, .subject = 0, .stream = 3, .bytes = 2) \
  F(cuMemcpyDtoDAsync, PTSZ, copy, .stream = 3, .bytes = 2) \
  F(cuMemcpyHtoAAsync, PTSZ, copy, .stream = 4, .bytes = 3) \
  F(cuMemcpyAtoHAsync, PTSZ, copy, .stream = 4, .bytes = 3) \
  F(cuMemcpyPeerAsync, PTSZ, copy, .stream = 5, .bytes = 4) \
  F(cuMemcpy2DAsync, PTSZ, copy, .stream = 1) \
  F(cuMemcpy3DAsync, PTSZ, copy, .stream = 1) \
  F(cuMemcpy3DPeerAsync, PTSZ, copy, .stream = 1) \
  F(cuMemcpyBatchAsync, PTSZ, copy, ) \
  F(cuMemcpy3DBatchAsync, PTSZ, copy, ) \
  F(cuMemcpyWithAttributesAsync, PTSZ, copy, .stream = 4, .bytes = 2) \
  F(cuMemcpy3DWithAttributesAsync, PTSZ, copy, .stream = 2) \
  F(cuFabricCpyBatchAsync, PTSZ, copy, .stream = 3) \
  F(cuMemPrefetchAsync, PTSZ, copy, .bytes = 1) \
  F(cuMemPrefetchBatchAsync, PTSZ, copy, ) \
  F(cuMemsetD8, PTDS, memset, ) \
  F(cuMemsetD16, PTDS, memset, ) \
  F(cuMemsetD32, PTDS, memset, ) \
  F(cuMemsetD2D8, PTDS, memset, ) \
  F(cuMemsetD2D16, PTDS, memset, ) \
  F(cuMemsetD2D32, PTDS, memset, ) \
  F(cuMemsetD8Async, PTSZ, memset, .stream = 3) \
  F(cuMemsetD16Async, PTSZ, memset, .stream = 3) \
  F(cuMemsetD32Async, PTSZ, memset, .stream = 3) \
  F(cuMemsetD2D8Async, PTSZ, memset, .stream = 5) \
  F(cuMemsetD2D16Async, PTSZ, memset, .stream = 5) \
  F(cuMemsetD2D32Async, PTSZ, memset, .stream = 5) \
  \
  F(cuCtxSynchronize, PLAIN, wait, ) \
  F(cuStreamSynchronize, PTSZ, wait, .stream = 0) \
  F(cuEventSynchronize, PLAIN, wait, .subject = 0) \
  F(cuEventRecord, PTSZ, record_event, .subject = 0, .stream = 1) \
  F(cuEventRecordWithFlags, PTSZ, record_event, .subject = 0, .stream = 1) \
  F(cuStreamWaitEvent, PTSZ, await_event, .subject = 1, .stream = 0) \
  \
  F(cuMemAlloc, PLAIN, allocate, .bytes = 1, .made = 0) \
  F(cuMemAllocPitch, PLAIN, allocate, .made = 0) \
  F(cuMemAllocManaged, PLAIN, allocate, .bytes = 1, .made = 0) \
  F(cuMemAllocAsync, PTSZ, allocate, .stream = 2, .bytes = 1, .made = 0) \
  F(cuMemAllocFromPoolAsync, PTSZ, allocate, .stream = 3, .bytes = 1, .made = 0) \
  F(cuMemCreate, PLAIN, allocate, .bytes = 1) \
  F(cuMemMap, PLAIN, allocate, .subject = 0, .bytes = 1) \
  F(cuMemSetAccess, PLAIN, allocate, ) \
  F(cuArrayCreate, PLAIN, allocate, .made = 0) \
  F(cuArray3DCreate, PLAIN, allocate, .made = 0) \
  F(cuStreamCreate, PLAIN, allocate, .made = 0) \
  F(cuStreamCreateWithPriority, PLAIN, allocate, .made = 0) \
  F(cuMemAllocHost, PLAIN, pin, .bytes = 1, .made = 0) \
  F(cuMemHostAlloc, PLAIN, pin, .bytes = 1, .made = 0) \
  F(cuMemHostRegister, PLAIN, pin, .subject = 0, .bytes = 1) \
  F(cuMemFree, PLAIN, free, .subject = 0) \
  F(cuMemFreeAsync, PTSZ, free, .subject = 0, .stream = 1) \
  F(cuMemFreeHost, PLAIN, free, .subject = 0) \
  F(cuMemHostUnregister, PLAIN, free, .subject = 0) \
  F(cuMemUnmap, PLAIN, free, .subject = 0) \
  F(cuMemRelease, PLAIN, free, .subject = 0) \
  F(cuArrayDestroy, PLAIN, free, .subject = 0) \
  F(cuStreamDestroy, PLAIN, free, .subject = 0) \
  F(cuMemPoolTrimTo, PLAIN, free, ) \
  F(cuDeviceGraphMemTrim, PLAIN, free, ) \
  F(cuCtxDestroy, PLAIN, free, .subject = 0) \
  F(cuGreenCtxDestroy, PLAIN, free, .subject = 0) \
  F(cuDevicePrimaryCtxReset, PLAIN, free, ) \
  \
  F(cuMemGetInfo, PLAIN, query, ) \
  F(cuDeviceGetProperties, PLAIN, query, ) \
  F(cuDeviceTotalMem, PLAIN, query, ) \
  F(cuDeviceGetName, PLAIN, query, ) \
  F(cuDeviceGetAttribute, PLAIN, query, .subject = 1) \
  \
  F(cuStreamBeginCapture, PTSZ, begin_capture, .stream = 0) \
  F(cuStreamBeginCaptureToGraph, PTSZ, begin_capture, .stream = 0) \
  F(cuStreamBeginRecaptureToGraph, PTSZ, begin_capture, .stream = 0) \
  F(cuStreamEndCapture, PTSZ, end_capture, .stream = 0) \
  F(cuGraphAddNode, PLAIN, add_node, ) \
  F(cuGraphInstantiate, PLAIN, instantiate, ) \
  F(cuGraphInstantiateWithFlags, PLAIN, instantiate, ) \
  F(cuGraphInstantiateWithParams, PTSZ, instantiate, ) \
  F(cuGraphUpload, PTSZ, upload, .subject = 0, .stream = 1) \
  F(cuGraphLaunch, PTSZ, launch, .subject = 0, .stream = 1) \
  F(cuGraphExecUpdate, PLAIN, update, .subject = 0) \
  F(cuGraphExecNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecKernelNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecMemcpyNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecMemsetNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecHostNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecChildGraphNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecBatchMemOpNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecEventRecordNodeSetEvent, PLAIN, update, .subject = 0) \
  F(cuGraphExecEventWaitNodeSetEvent, PLAIN, update, .subject = 0) \
  F(cuGraphExecExternalSemaphoresSignalNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphExecExternalSemaphoresWaitNodeSetParams, PLAIN, update, .subject = 0) \
  F(cuGraphNodeSetEnabled, PLAIN, update, .subject = 0) \
  F(cuGraphDestroy, PLAIN, destroy_graph, .subject = 0) \
  F(cuGraphExecDestroy, PLAIN, destroy_executable, .subject = 0)

/// An event's `function` is an index into this list.
inline constexpr auto kDriverFunctions = std::to_array<DriverFunctionInfo>({
    {"none", Call::none},
    {"attach", Call::attach},
    {"driver_entered", Call::driver_entered},
    {"cpu_time", Call::cpu_time},
    {"range", Call::range},
    {"site", Call::site},
    {"device_time", Call::device_time},
    {"device_work", Call::device_work},
    {"memory", Call::memory},
    {"repeated_instantiation", Call::repeated_instantiation},
    {"own_profiler", Call::own_profiler},
    {"exit", Call::exit},
#define GRAPHBENCH_INFO(name, symbols, call, ...) {#name, Call::call, {__VA_ARGS__}},
    GRAPHBENCH_DRIVER_FUNCTIONS(GRAPHBENCH_INFO)
#undef GRAPHBENCH_INFO
});
// clang-format on

using FunctionId = std::uint8_t;
static_assert(kDriverFunctions.size() <= 256);

/// Returns 0 if the list has no such name.
constexpr FunctionId find_function_id(std::string_view name) {
  for (std::size_t id = 0; id < kDriverFunctions.size(); ++id) {
    if (kDriverFunctions[id].name == name) return static_cast<FunctionId>(id);
  }
  return 0;
}

/// The same for a literal name. A name that is not in the list fails to compile.
consteval FunctionId function_id(std::string_view name) {
  return find_function_id(name) != 0 ? find_function_id(name) : throw name;
}

}  // namespace graphbench
