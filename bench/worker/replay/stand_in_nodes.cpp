#include "bench/worker/replay/stand_in_nodes.h"

#include <algorithm>
#include <cstdlib>
#include <utility>

#include "bench/worker/cuda/graph_calls.h"

namespace graphbench::worker {
namespace {

/// The duration that CUPTI records for a stand-in with no work, on an H100. A stand-in spins only
/// for the rest of its node's duration.
std::int64_t idle_duration_ns(const SkeletonNode& node) {
  const bool starts_early = std::any_of(node.edges.begin(), node.edges.end(),
                                        [](const Edge& edge) { return edge.is_programmatic; });
  return starts_early ? 600 : 850;
}

std::shared_ptr<void> allocate(MemoryKind kind, std::size_t bytes) {
  if (kind == MemoryKind::pageable) return {std::calloc(bytes, 1), std::free};
  void* memory = nullptr;
  cudaError_t result = cudaSuccess;
  if (kind == MemoryKind::device) result = cudaMalloc(&memory, bytes);
  if (kind == MemoryKind::managed) result = cudaMallocManaged(&memory, bytes);
  if (kind == MemoryKind::pinned) result = cudaHostAlloc(&memory, bytes, cudaHostAllocMapped);
  if (result == cudaErrorMemoryAllocation) return nullptr;
  check(result, "allocating memory");
  if (kind == MemoryKind::pinned) return {memory, ReleasePinnedMemory()};
  return {memory, ReleaseDeviceMemory()};
}

std::int64_t volume(const Dimensions& size) {
  return size[0] * size[1] * size[2];
}

/// What this GPU and its driver allow.
struct Abilities {
  int major = device_attribute(cudaDevAttrComputeCapabilityMajor);
  int shared_bytes = device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin);
  int processors = device_attribute(cudaDevAttrMultiProcessorCount);
  int clock_khz = device_attribute(cudaDevAttrClockRate);
  bool has_large_arguments = has_cuda(12010);
  bool has_edge_data = major >= 9 && has_cuda(12030);

  [[nodiscard]] int largest_cluster() const {
    if (major < 9) return 0;
    return major <= 10 ? 16 : 8;
  }
};

/// Returns whether it had to change anything.
bool adapt_kernel(const Abilities& gpu, SkeletonNode& node) {
  Operation& kernel = node.operation;
  bool is_changed = false;
  const auto limit = [&](std::int64_t& value, std::int64_t most) {
    is_changed |= value > most;
    value = std::min(value, most);
  };
  // A stand-in has no static shared memory, so it takes that much more dynamic memory.
  kernel.shared_bytes += std::exchange(kernel.static_shared_bytes, 0);
  limit(kernel.shared_bytes, gpu.shared_bytes);
  if (!gpu.has_large_arguments) limit(kernel.argument_bytes, kernels::kMostSmallArgumentBytes);
  if (volume(kernel.cluster) > gpu.largest_cluster()) {
    for (std::int64_t& size : kernel.cluster) limit(size, 0);
  }
  if (gpu.major < 9) {
    limit(kernel.cluster_policy, 0);
    limit(kernel.sync_domain, 0);
  }
  return is_changed;
}

bool adapt_edges(const Abilities& gpu, SkeletonNode& node) {
  bool is_changed = false;
  for (Edge& edge : node.edges) {
    if (gpu.has_edge_data || edge.is_plain()) continue;
    edge = {edge.parent};
    is_changed = true;
  }
  return is_changed;
}

/// A cooperative launch needs all its blocks on the GPU at once.
bool fits_at_once(const Abilities& gpu, const Operation& kernel, void* function) {
  int blocks = 0;
  check(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
            &blocks, function, static_cast<int>(volume(kernel.block)), kernel.shared_bytes),
        "cudaOccupancyMaxActiveBlocksPerMultiprocessor");
  return volume(kernel.grid) <= blocks * gpu.processors;
}

std::vector<cudaLaunchAttribute> launch_attributes(const Operation& kernel) {
  std::vector<cudaLaunchAttribute> all;
  const auto add = [&](cudaLaunchAttributeID id) -> cudaLaunchAttributeValue& {
    all.emplace_back().id = id;
    return all.back().val;
  };
  if (kernel.cluster[0] != 0) {
    add(cudaLaunchAttributeClusterDimension).clusterDim = {
        static_cast<unsigned>(kernel.cluster[0]), static_cast<unsigned>(kernel.cluster[1]),
        static_cast<unsigned>(kernel.cluster[2])};
  }
  if (kernel.cluster_policy != 0) {
    add(cudaLaunchAttributeClusterSchedulingPolicyPreference).clusterSchedulingPolicyPreference =
        static_cast<cudaClusterSchedulingPolicy>(kernel.cluster_policy);
  }
  if (kernel.cooperative != 0) add(cudaLaunchAttributeCooperative).cooperative = 1;
  if (kernel.priority != 0)
    add(cudaLaunchAttributePriority).priority = static_cast<int>(kernel.priority);
  if (kernel.sync_domain != 0)
    add(cudaLaunchAttributeMemSyncDomain).memSyncDomain = cudaLaunchMemSyncDomainRemote;
#if CUDART_VERSION >= 12050
  if (kernel.carveout >= 0 && has_cuda(12050)) {
    add(cudaLaunchAttributePreferredSharedMemoryCarveout).sharedMemCarveout =
        static_cast<unsigned>(kernel.carveout);
  }
#endif
  return all;
}

/// Chooses the kernel that ends each trip of each loop. That is the body's last kernel if all else
/// in the body comes before it, and otherwise a new kernel.
std::vector<std::uint32_t> choose_trip_kernels(Skeleton& skeleton) {
  std::vector<SkeletonNode>& nodes = skeleton.nodes;
  std::vector<bool> has_child(nodes.size());
  std::map<std::uint32_t, std::vector<Edge>> ends_of_loops;
  for (auto place = static_cast<std::uint32_t>(nodes.size()); place-- > 0;) {
    const SkeletonNode& node = nodes[place];
    for (const Edge& edge : node.edges) has_child[edge.parent] = true;
    if (node.operation.kind == NodeKind::while_node) ends_of_loops[place];
    const bool is_in_loop =
        node.owner != kNoOwner && nodes[node.owner].operation.kind == NodeKind::while_node;
    if (is_in_loop && !has_child[place]) ends_of_loops[node.owner].push_back({place});
  }
  std::vector<std::uint32_t> chosen;
  for (const auto& [loop, ends] : ends_of_loops) {
    // A kernel that could be disabled would let the loop run for ever.
    if (ends.size() == 1 && nodes[ends[0].parent].operation.kind == NodeKind::kernel &&
        nodes[ends[0].parent].change != NodeChange::enabling) {
      chosen.push_back(ends[0].parent);
    } else {
      chosen.push_back(static_cast<std::uint32_t>(nodes.size()));
      nodes.push_back({{NodeKind::kernel}, ends, loop});
    }
  }
  return chosen;
}

void require_support(const Skeleton& skeleton) {
  std::vector<bool> has_nodes(skeleton.nodes.size());
  for (const SkeletonNode& node : skeleton.nodes) {
    if (node.owner != kNoOwner) has_nodes[node.owner] = true;
  }
  for (std::size_t place = 0; place < skeleton.nodes.size(); ++place) {
    const Operation& operation = skeleton.nodes[place].operation;
    if (operation.kind == NodeKind::alloc) require_memory_pools();
    if (!operation.is_conditional()) continue;
    require_cuda(12040, "conditional nodes");
    if (operation.bodies > 1 || operation.kind == NodeKind::switch_node)
      require_cuda(12080, "SWITCH nodes, and IF nodes with an ELSE");
    if (!has_nodes[place])
      require_cuda(12080, "empty conditional bodies, which hang older drivers");
  }
}

class KernelChooser {
 public:
  /// Returns whether it had to adapt the node.
  bool choose(SkeletonNode& node, StandInNode& made) {
    Operation& kernel = node.operation;
    bool is_adapted = adapt_kernel(gpu_, node);
    const auto bytes = static_cast<std::size_t>(kernel.argument_bytes);
    made.function = bytes > kernels::kMostSmallArgumentBytes ? kernels::large_stand_in(bytes)
                                                             : kernels::small_stand_in(bytes);
    if (made.ends_trip) made.function = kernels::trip_stand_in();
    prepare(made.function);
    if (kernel.cooperative != 0 && !fits_at_once(gpu_, kernel, made.function)) {
      kernel.cooperative = 0;
      is_adapted = true;
    }
    made.attributes = launch_attributes(kernel);
    const std::int64_t busy_ns =
        std::max<std::int64_t>(node.duration_ns - idle_duration_ns(node), 0);
    made.argument.cycles = static_cast<unsigned>(
        std::min<std::int64_t>(busy_ns * gpu_.clock_khz / 1'000'000, UINT32_MAX));
    return is_adapted;
  }

  [[nodiscard]] const Abilities& gpu() const { return gpu_; }

 private:
  /// This also loads the kernel, which no timed call should have to do.
  void prepare(void* function) {
    if (std::find(prepared_.begin(), prepared_.end(), function) != prepared_.end()) return;
    prepared_.push_back(function);
    check(cudaFuncSetAttribute(function, cudaFuncAttributeMaxDynamicSharedMemorySize,
                               gpu_.shared_bytes),
          "cudaFuncSetAttribute");
    if (gpu_.largest_cluster() > 8) {
      check(cudaFuncSetAttribute(function, cudaFuncAttributeNonPortableClusterSizeAllowed, 1),
            "cudaFuncSetAttribute");
    }
  }

  Abilities gpu_;
  std::vector<void*> prepared_;
};

}  // namespace

char* CopyBuffers::get(MemoryKind kind, bool is_source, std::size_t bytes) {
  constexpr std::size_t kLeastBytes = 1 << 16;
  std::vector<Buffer>& buffers = buffers_[{kind, is_source}];
  if (buffers.empty() || buffers.back().bytes < bytes) {
    // Doubling keeps the total of the outgrown buffers smaller than the last one.
    bytes = std::max(bytes, buffers.empty() ? kLeastBytes : 2 * buffers.back().bytes);
    const std::shared_ptr<void> memory = allocate(kind, bytes);
    if (!memory) return nullptr;
    buffers.push_back({memory, bytes});
  }
  return static_cast<char*>(buffers.back().memory.get());
}

StandInNodes make_stand_ins(Skeleton skeleton, CopyBuffers& buffers) {
  // An update moves a copy's source by this much.
  constexpr std::size_t kSpareBytes = 256;
  const std::vector<std::uint32_t> trip_kernels = choose_trip_kernels(skeleton);
  require_support(skeleton);
  StandInNodes made{std::move(skeleton)};
  made.nodes.resize(made.skeleton.nodes.size());
  for (const std::uint32_t place : trip_kernels) made.nodes[place].ends_trip = true;

  KernelChooser chooser;
  for (std::size_t place = 0; place < made.nodes.size(); ++place) {
    SkeletonNode& node = made.skeleton.nodes[place];
    const Operation& operation = node.operation;
    const auto memory = [&](MemoryKind kind, bool is_source) {
      char* buffer = buffers.get(kind, is_source, operation.span() + kSpareBytes);
      if (buffer != nullptr) return buffer;
      throw Unsupported("there is no room for a copy or a memset of " +
                        std::to_string(operation.span()) + " bytes");
    };
    bool is_adapted = adapt_edges(chooser.gpu(), node);
    if (operation.kind == NodeKind::kernel) is_adapted |= chooser.choose(node, made.nodes[place]);
    if (operation.kind == NodeKind::memcpy) made.nodes[place].source = memory(operation.from, true);
    if (operation.kind == NodeKind::memcpy || operation.kind == NodeKind::memset)
      made.nodes[place].destination = memory(operation.to, false);
    if (is_adapted) ++made.adapted;
  }
  return made;
}

}  // namespace graphbench::worker
