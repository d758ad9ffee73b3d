#include "bench/tap/node_reader.h"

#include "bench/tap/real_driver.h"

namespace graphbench::tap {
namespace {

using protocol::Gap;

/// Returns 0 if the driver does not know the attribute.
int function_attribute(CUfunction function, CUfunction_attribute which) {
  int value = 0;
  return GRAPHBENCH_REAL(cuFuncGetAttribute, &value, which, function) == CUDA_SUCCESS ? value : 0;
}

/// Returns zeros if the driver does not know the attribute.
CUlaunchAttributeValue node_attribute(CUgraphNode node, CUlaunchAttributeID which) {
  CUlaunchAttributeValue value{};
  if (GRAPHBENCH_REAL(cuGraphKernelNodeGetAttribute, node, which, &value) == CUDA_SUCCESS)
    return value;
  return {};
}

// The headers of CUDA 12.4 lack these attributes.
constexpr int kPreferredCluster = 11;
constexpr int kLaunchCarveout = 14;
constexpr int kNvlinkScheduling = 16;

/// Returns the first int of the attribute's value, or 0 if the driver does not know it.
int newer_attribute(CUgraphNode node, int which) {
  CUlaunchAttributeValue value{};
  const CUresult result = call_real<CUresult(CUgraphNode, int, CUlaunchAttributeValue*)>(
      real_address<Symbol("cuGraphKernelNodeGetAttribute")>, node, which, &value);
  return result == CUDA_SUCCESS ? value.priority : 0;
}

/// Counts a kernel's arguments. The driver marks the end of them by refusing the next index.
bool read_arguments(CUfunction function, Operation& kernel) {
  std::size_t offset = 0;
  std::size_t size = 0;
  CUresult result = CUDA_SUCCESS;
  while ((result = GRAPHBENCH_REAL(cuFuncGetParamInfo, function, kernel.arguments, &offset,
                                   &size)) == CUDA_SUCCESS) {
    ++kernel.arguments;
    kernel.argument_bytes = static_cast<std::int64_t>(offset + size);
  }
  return result == CUDA_ERROR_INVALID_VALUE;
}

void read_attributes(CUgraphNode node, CUfunction function, protocol::RecordedNode& read) {
  Operation& kernel = read.operation;
  const auto cluster = node_attribute(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION).clusterDim;
  kernel.cluster = {cluster.x, cluster.y, cluster.z};
  if (cluster.x == 0) {
    kernel.cluster = {function_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_WIDTH),
                      function_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_HEIGHT),
                      function_attribute(function, CU_FUNC_ATTRIBUTE_REQUIRED_CLUSTER_DEPTH)};
  }
  kernel.static_shared_bytes = function_attribute(function, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES);
  kernel.cooperative =
      node_attribute(node, CU_LAUNCH_ATTRIBUTE_COOPERATIVE).cooperative != 0 ? 1 : 0;
  kernel.priority = node_attribute(node, CU_LAUNCH_ATTRIBUTE_PRIORITY).priority;
  kernel.cluster_policy =
      node_attribute(node, CU_LAUNCH_ATTRIBUTE_CLUSTER_SCHEDULING_POLICY_PREFERENCE)
          .clusterSchedulingPolicyPreference;
  kernel.sync_domain = node_attribute(node, CU_LAUNCH_ATTRIBUTE_MEM_SYNC_DOMAIN).memSyncDomain;
  int carveout = -1;
  if (GRAPHBENCH_REAL(cuFuncGetAttribute, &carveout,
                      CU_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT, function) == CUDA_SUCCESS)
    kernel.carveout = carveout;
  if (const int of_launch = newer_attribute(node, kLaunchCarveout); of_launch > 0)
    kernel.carveout = of_launch;
  if (node_attribute(node, CU_LAUNCH_ATTRIBUTE_ACCESS_POLICY_WINDOW).accessPolicyWindow.num_bytes >
          0 ||
      newer_attribute(node, kPreferredCluster) > 0 || newer_attribute(node, kNvlinkScheduling) > 0)
    read.gap = Gap::rare_attribute;
  if (node_attribute(node, CU_LAUNCH_ATTRIBUTE_DEVICE_UPDATABLE_KERNEL_NODE)
          .deviceUpdatableKernelNode.deviceUpdatable != 0)
    read.gap = Gap::updates_from_device;
}

/// The driver knows every address but those of pageable memory.
MemoryKind memory_at(CUdeviceptr address, Gap& gap) {
  unsigned type = 0;
  unsigned is_managed = 0;
  int device = 0;
  CUdevice current = 0;
  if (GRAPHBENCH_REAL(cuPointerGetAttribute, &type, CU_POINTER_ATTRIBUTE_MEMORY_TYPE, address) !=
      CUDA_SUCCESS)
    return MemoryKind::pageable;
  if (GRAPHBENCH_REAL(cuPointerGetAttribute, &is_managed, CU_POINTER_ATTRIBUTE_IS_MANAGED,
                      address) == CUDA_SUCCESS &&
      is_managed != 0)
    return MemoryKind::managed;
  if (type == CU_MEMORYTYPE_HOST) return MemoryKind::pinned;
  if (GRAPHBENCH_REAL(cuPointerGetAttribute, &device, CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL,
                      address) == CUDA_SUCCESS &&
      GRAPHBENCH_REAL(cuCtxGetDevice, &current) == CUDA_SUCCESS && device != current)
    gap = Gap::other_gpu;
  return MemoryKind::device;
}

MemoryKind end_of_copy(CUmemorytype type, const void* on_host, CUdeviceptr address, Gap& gap) {
  if (type == CU_MEMORYTYPE_ARRAY) {
    gap = Gap::array_copy;
    return MemoryKind::device;
  }
  if (type == CU_MEMORYTYPE_HOST) address = reinterpret_cast<CUdeviceptr>(on_host);
  const MemoryKind kind = memory_at(address, gap);
  // Memory from an allocation node has no attributes before the launch, and so looks pageable.
  return kind == MemoryKind::pageable && type == CU_MEMORYTYPE_DEVICE ? MemoryKind::device : kind;
}

void set_extent(Operation& operation, std::size_t bytes, std::size_t rows, std::size_t pitch) {
  operation.bytes = static_cast<std::int64_t>(bytes);
  operation.rows = static_cast<std::int64_t>(std::max<std::size_t>(rows, 1));
  if (rows > 1) operation.pitch = static_cast<std::int64_t>(std::max(pitch, bytes));
}

}  // namespace

bool read_kernel(CUgraphNode node, protocol::RecordedNode& read, KernelIdentity& identity) {
  CUDA_KERNEL_NODE_PARAMS launch{};
  if (GRAPHBENCH_REAL(cuGraphKernelNodeGetParams_v2, node, &launch) != CUDA_SUCCESS ||
      (launch.func == nullptr &&
       GRAPHBENCH_REAL(cuKernelGetFunction, &launch.func, launch.kern) != CUDA_SUCCESS))
    return false;
  Operation& kernel = read.operation;
  kernel.grid = {launch.gridDimX, launch.gridDimY, launch.gridDimZ};
  kernel.block = {launch.blockDimX, launch.blockDimY, launch.blockDimZ};
  kernel.shared_bytes = launch.sharedMemBytes;
  read_attributes(node, launch.func, read);
  if (!read_arguments(launch.func, kernel)) read.gap = Gap::argument_sizes;
  const char* name = nullptr;
  const bool has_name = GRAPHBENCH_REAL(cuFuncGetName, &name, launch.func) == CUDA_SUCCESS;
  identity = {launch.func, has_name && name != nullptr ? name : ""};
  return true;
}

bool read_copy(CUgraphNode node, protocol::RecordedNode& read) {
  CUDA_MEMCPY3D copy{};
  if (GRAPHBENCH_REAL(cuGraphMemcpyNodeGetParams, node, &copy) != CUDA_SUCCESS) return false;
  set_extent(read.operation, copy.WidthInBytes, copy.Height * copy.Depth,
             std::max(copy.srcPitch, copy.dstPitch));
  read.operation.from = end_of_copy(copy.srcMemoryType, copy.srcHost, copy.srcDevice, read.gap);
  read.operation.to = end_of_copy(copy.dstMemoryType, copy.dstHost, copy.dstDevice, read.gap);
  return true;
}

bool read_memset(CUgraphNode node, protocol::RecordedNode& read) {
  CUDA_MEMSET_NODE_PARAMS memset{};
  if (GRAPHBENCH_REAL(cuGraphMemsetNodeGetParams, node, &memset) != CUDA_SUCCESS) return false;
  set_extent(read.operation, memset.width * memset.elementSize, memset.height, memset.pitch);
  read.operation.element_bytes = memset.elementSize;
  read.operation.to = end_of_copy(CU_MEMORYTYPE_DEVICE, nullptr, memset.dst, read.gap);
  return true;
}

}  // namespace graphbench::tap
