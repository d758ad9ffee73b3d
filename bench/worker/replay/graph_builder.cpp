#include "bench/worker/replay/graph_builder.h"

#include <cstring>

#define GRAPHBENCH_CHECKED(function, ...) check(function(__VA_ARGS__), #function)

namespace graphbench::worker {
namespace {

dim3 to_dim3(const Dimensions& size) {
  return {static_cast<unsigned>(size[0]), static_cast<unsigned>(size[1]),
          static_cast<unsigned>(size[2])};
}

/// The edge that a capture makes for a kernel that allows an early start.
bool is_usual_programmatic(const Edge& edge) {
  return edge.is_programmatic && edge.port == EdgePort::programmatic;
}

cudaGraphEdgeData edge_data(const Edge& edge) {
  cudaGraphEdgeData data{};
  data.from_port = static_cast<unsigned char>(edge.port);
  data.type =
      edge.is_programmatic ? cudaGraphDependencyTypeProgrammatic : cudaGraphDependencyTypeDefault;
  return data;
}

void CUDART_CB count_host_call(void* calls) {
  if (calls != nullptr) ++*static_cast<unsigned*>(calls);
}

/// The value that makes a conditional node do what the program's did most often.
unsigned condition_value(const Operation& operation) {
  if (operation.kind == NodeKind::while_node) return operation.trips > 0 ? 1 : 0;
  if (operation.kind == NodeKind::if_node) return operation.taken == 0 ? 1 : 0;
  return static_cast<unsigned>(operation.taken >= 0 ? operation.taken : operation.bodies);
}

cudaGraphNode_t add_conditional(BuiltGraph& built, cudaGraph_t graph, std::uint32_t place,
                                const Operation& operation, const Nodes& parents) {
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  GRAPHBENCH_CHECKED(cudaGraphConditionalHandleCreate, &parameters.conditional.handle, graph,
                     condition_value(operation), cudaGraphCondAssignDefault);
  parameters.conditional.type = static_cast<cudaGraphConditionalNodeType>(
      static_cast<int>(operation.kind) - static_cast<int>(NodeKind::if_node));
  parameters.conditional.size = static_cast<unsigned>(operation.bodies);
  cudaGraphNode_t node = add_node(graph, parents, parameters);
  built.conditions[place] = parameters.conditional.handle;
  built.bodies[place].assign(parameters.conditional.phGraph_out,
                             parameters.conditional.phGraph_out + operation.bodies);
  return node;
}

}  // namespace

GraphBuilder::GraphBuilder(StandInNodes stand_ins, const Stream& stream)
    : stand_ins_(std::move(stand_ins)),
      stream_(stream),
      needs_handle_(stand_ins_.nodes.size()),
      must_be_moved_(stand_ins_.nodes.size()) {
  plan_capture();
  const std::vector<SkeletonNode>& nodes = skeleton().nodes;
  for (std::size_t place = nodes.size(); place-- > 0;) {
    const SkeletonNode& node = nodes[place];
    const NodeKind kind = node.operation.kind;
    if (node.owner != kNoOwner && (must_be_moved_[place] || node.operation.is_conditional() ||
                                   kind == NodeKind::alloc || kind == NodeKind::free))
      must_be_moved_[node.owner] = true;
    if (kind == NodeKind::while_node && !trips_made_)
      trips_made_ = std::make_unique<DeviceArray<unsigned>>(nodes.size());
    if ((kind == NodeKind::event_record || kind == NodeKind::event_wait) && !recorded_event_) {
      recorded_event_ = make_event(cudaEventDisableTiming);
      record(awaited_event_ = make_event(cudaEventDisableTiming), stream_);
    }
  }
}

void GraphBuilder::plan_capture() {
  const std::vector<SkeletonNode>& nodes = skeleton().nodes;
  std::vector<bool> has_child(nodes.size());
  for (auto place = static_cast<std::uint32_t>(nodes.size()); place-- > 0;) {
    const SkeletonNode& node = nodes[place];
    for (const Edge& edge : node.edges) {
      if (edge.is_plain() || is_in_line(place)) has_child[edge.parent] = true;
      if (!is_in_line(place)) needs_handle_[edge.parent] = needs_handle_[place] = true;
    }
    if (node.owner == kNoOwner && !has_child[place]) sinks_.push_back(place);
    if (!has_child[place] || node.change != NodeChange::none) needs_handle_[place] = true;
  }
}

bool GraphBuilder::is_captured(std::uint32_t place) const {
  const SkeletonNode& node = skeleton().nodes[place];
  return skeleton().is_captured && node.owner == kNoOwner &&
         node.operation.kind == NodeKind::kernel;
}

bool GraphBuilder::is_in_line(std::uint32_t place) const {
  const std::vector<Edge>& edges = skeleton().nodes[place].edges;
  return is_captured(place) && edges.size() == 1 && edges[0].parent + 1 == place &&
         is_captured(place - 1) && (edges[0].is_plain() || is_usual_programmatic(edges[0]));
}

BuiltGraph GraphBuilder::build(unsigned tag) {
  BuiltGraph built;
  built.nodes.resize(skeleton().nodes.size());
  if (!skeleton().is_captured) {
    built.graph = make_graph();
    add_nodes(built, built.graph.get(), tag);
    return built;
  }
  GRAPHBENCH_CHECKED(cudaStreamBeginCapture, stream_.get(), cudaStreamCaptureModeThreadLocal);
  add_nodes(built, open_capture(stream_.get()).graph, tag);
  Nodes sinks;
  for (const std::uint32_t sink : sinks_) sinks.push_back(built.nodes[sink]);
  continue_capture_after(stream_.get(), sinks);
  cudaGraph_t graph = nullptr;
  GRAPHBENCH_CHECKED(cudaStreamEndCapture, stream_.get(), &graph);
  built.graph.reset(graph);
  return built;
}

void GraphBuilder::add_nodes(BuiltGraph& built, cudaGraph_t top, unsigned tag) {
  Nodes parents;
  for (std::uint32_t place = 0; place < built.nodes.size(); ++place) {
    const SkeletonNode& node = skeleton().nodes[place];
    cudaGraph_t graph = node.owner == kNoOwner ? top : built.bodies[node.owner][node.body];
    parents.clear();
    for (const Edge& edge : node.edges) {
      if (edge.is_plain()) parents.push_back(built.nodes[edge.parent]);
    }
    if (is_captured(place)) {
      capture_kernel(built, place, parents, tag);
    } else {
      built.nodes[place] = add(built, graph, place, parents, tag);
    }
    for (const Edge& edge : node.edges) {
      if (!edge.is_plain() && !is_in_line(place))
        add_edge(graph, built.nodes[edge.parent], built.nodes[place], edge_data(edge));
    }
  }
  if (trips_made_) arm_inner_loops(built);
}

void GraphBuilder::capture_kernel(BuiltGraph& built, std::uint32_t place, const Nodes& parents,
                                  unsigned tag) {
  std::vector<cudaLaunchAttribute> attributes = stand_ins_.nodes[place].attributes;
  if (!is_in_line(place)) {
    continue_capture_after(stream_.get(), parents);
  } else if (parents.empty()) {
    attributes.emplace_back().id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes.back().val.programmaticStreamSerializationAllowed = 1;
  }
  const cudaKernelNodeParams kernel = kernel_parameters(built, place, tag);
  const cudaLaunchConfig_t configuration{
      kernel.gridDim, kernel.blockDim,   kernel.sharedMemBytes,
      stream_.get(),  attributes.data(), static_cast<unsigned>(attributes.size())};
  GRAPHBENCH_CHECKED(cudaLaunchKernelExC, &configuration, kernel.func, kernel.kernelParams);
  if (needs_handle_[place]) built.nodes[place] = *open_capture(stream_.get()).last;
}

cudaGraphNode_t GraphBuilder::add(BuiltGraph& built, cudaGraph_t graph, std::uint32_t place,
                                  const Nodes& parents, unsigned tag) {
  const Operation& operation = skeleton().nodes[place].operation;
  if (operation.is_conditional()) return add_conditional(built, graph, place, operation, parents);
  cudaGraphNode_t node = nullptr;
#define GRAPHBENCH_ADD(function, ...) \
  GRAPHBENCH_CHECKED(function, &node, graph, parents.data(), parents.size(), __VA_ARGS__)
  switch (operation.kind) {
    case NodeKind::kernel: {
      const cudaKernelNodeParams parameters = kernel_parameters(built, place, tag);
      GRAPHBENCH_ADD(cudaGraphAddKernelNode, &parameters);
      for (const cudaLaunchAttribute& attribute : stand_ins_.nodes[place].attributes)
        GRAPHBENCH_CHECKED(cudaGraphKernelNodeSetAttribute, node, attribute.id, &attribute.val);
      return node;
    }
    case NodeKind::memcpy: {
      const cudaMemcpy3DParms parameters = copy_parameters(place, tag);
      GRAPHBENCH_ADD(cudaGraphAddMemcpyNode, &parameters);
      return node;
    }
    case NodeKind::memset: {
      const cudaMemsetParams parameters = memset_parameters(place, tag);
      GRAPHBENCH_ADD(cudaGraphAddMemsetNode, &parameters);
      return node;
    }
    case NodeKind::host: {
      const cudaHostNodeParams parameters = host_parameters(place);
      GRAPHBENCH_ADD(cudaGraphAddHostNode, &parameters);
      return node;
    }
    case NodeKind::child:
      return add_child(built, graph, place, parents);
    case NodeKind::event_wait:
      GRAPHBENCH_ADD(cudaGraphAddEventWaitNode, awaited_event_.get());
      return node;
    case NodeKind::event_record:
      GRAPHBENCH_ADD(cudaGraphAddEventRecordNode, recorded_event_.get());
      return node;
    case NodeKind::alloc: {
      cudaMemAllocNodeParams parameters = allocation_parameters(operation.bytes);
      GRAPHBENCH_ADD(cudaGraphAddMemAllocNode, &parameters);
      built.allocations[place] = parameters.dptr;
      return node;
    }
    case NodeKind::free: {
      const auto allocation = static_cast<std::uint32_t>(place - operation.distance);
      GRAPHBENCH_ADD(cudaGraphAddMemFreeNode, built.allocations.extract(allocation).mapped());
      return node;
    }
    default:
      GRAPHBENCH_CHECKED(cudaGraphAddEmptyNode, &node, graph, parents.data(), parents.size());
      return node;
  }
}

// The child is added empty and filled in place, so that its nodes' handles are those of the graph.
cudaGraphNode_t GraphBuilder::add_child(BuiltGraph& built, cudaGraph_t graph, std::uint32_t place,
                                        const Nodes& parents) const {
  Graph empty = make_graph();
  cudaGraphNode_t node = nullptr;
  if (must_be_moved_[place]) {
    require_cuda(12090, "child graphs that allocate memory or have conditional nodes");
#if CUDART_VERSION >= 12090
    cudaGraphNodeParams parameters{};
    parameters.type = cudaGraphNodeTypeGraph;
    parameters.graph = {empty.release(), cudaGraphChildGraphOwnershipMove};
    node = add_node(graph, parents, parameters);
#endif
  } else {
    GRAPHBENCH_ADD(cudaGraphAddChildGraphNode, empty.get());
  }
  GRAPHBENCH_CHECKED(cudaGraphChildGraphNodeGetGraph, node, &built.bodies[place].emplace_back());
  return node;
}

// A condition gets its default value once in each launch. So each trip of a loop ends by setting
// the conditions of the loops inside it again.
void GraphBuilder::arm_inner_loops(const BuiltGraph& built) const {
  const std::vector<SkeletonNode>& nodes = skeleton().nodes;
  std::map<std::uint32_t, cudaGraphNode_t> last_of_loop;
  for (std::uint32_t place = 0; place < nodes.size(); ++place) {
    if (stand_ins_.nodes[place].ends_trip) last_of_loop[nodes[place].owner] = built.nodes[place];
  }
  for (const auto& entry : built.conditions) {
    const Operation& inner = nodes[entry.first].operation;
    std::uint32_t outer = nodes[entry.first].owner;
    while (outer != kNoOwner && nodes[outer].operation.kind != NodeKind::while_node)
      outer = nodes[outer].owner;
    if (inner.kind != NodeKind::while_node || inner.trips == 0 || outer == kNoOwner) continue;
    cudaGraphConditionalHandle condition = entry.second;
    void* argument = &condition;
    const cudaKernelNodeParams parameters{kernels::arming_kernel(), {1}, {1}, 0, &argument};
    cudaGraphNode_t last = last_of_loop[outer];
    GRAPHBENCH_CHECKED(cudaGraphAddKernelNode, &last_of_loop[outer], built.bodies.at(outer)[0],
                       &last, 1, &parameters);
  }
}

void GraphBuilder::update(const GraphExec& exec, const BuiltGraph& built, std::uint32_t place,
                          const BuiltGraph& tagged, unsigned tag) {
  const SkeletonNode& node = skeleton().nodes[place];
#define GRAPHBENCH_SET(function, value) \
  GRAPHBENCH_CHECKED(function, exec.get(), built.nodes[place], value)
  if (node.change == NodeChange::enabling) return GRAPHBENCH_SET(cudaGraphNodeSetEnabled, 1 - tag);
  switch (node.operation.kind) {
    case NodeKind::kernel: {
      const cudaKernelNodeParams parameters = kernel_parameters(built, place, tag);
      return GRAPHBENCH_SET(cudaGraphExecKernelNodeSetParams, &parameters);
    }
    case NodeKind::memcpy: {
      const cudaMemcpy3DParms parameters = copy_parameters(place, tag);
      return GRAPHBENCH_SET(cudaGraphExecMemcpyNodeSetParams, &parameters);
    }
    case NodeKind::memset: {
      const cudaMemsetParams parameters = memset_parameters(place, tag);
      return GRAPHBENCH_SET(cudaGraphExecMemsetNodeSetParams, &parameters);
    }
    case NodeKind::host: {
      const cudaHostNodeParams parameters = host_parameters(place);
      return GRAPHBENCH_SET(cudaGraphExecHostNodeSetParams, &parameters);
    }
    case NodeKind::child:
      return GRAPHBENCH_SET(cudaGraphExecChildGraphNodeSetParams, tagged.bodies.at(place)[0]);
    case NodeKind::event_wait:
      return GRAPHBENCH_SET(cudaGraphExecEventWaitNodeSetEvent, awaited_event_.get());
    case NodeKind::event_record:
      return GRAPHBENCH_SET(cudaGraphExecEventRecordNodeSetEvent, recorded_event_.get());
    default:
      return;  // any other kind was built as an empty node
  }
}

cudaKernelNodeParams GraphBuilder::kernel_parameters(const BuiltGraph& built, std::uint32_t place,
                                                     unsigned tag) {
  const SkeletonNode& node = skeleton().nodes[place];
  const StandInNode& stand_in = stand_ins_.nodes[place];
  kernels::TripStandIn argument{stand_in.argument};
  argument.stand_in.tag = tag;
  if (stand_in.ends_trip) {
    argument.condition = built.conditions.at(node.owner);
    argument.trip = trips_made_->data() + node.owner;
    argument.trips = static_cast<unsigned>(skeleton().nodes[node.owner].operation.trips);
  }
  std::memcpy(argument_address_, &argument, sizeof argument);
  return {stand_in.function, to_dim3(node.operation.grid), to_dim3(node.operation.block),
          static_cast<unsigned>(node.operation.shared_bytes), &argument_address_};
}

cudaMemcpy3DParms GraphBuilder::copy_parameters(std::uint32_t place, unsigned tag) const {
  constexpr std::size_t kMovedBytes = 256;
  const Operation& copy = skeleton().nodes[place].operation;
  const auto bytes = static_cast<std::size_t>(copy.bytes);
  const auto rows = static_cast<std::size_t>(copy.rows);
  const std::size_t pitch = rows > 1 ? copy.pitch : bytes;
  cudaMemcpy3DParms parameters{};
  parameters.srcPtr = {stand_ins_.nodes[place].source + tag * kMovedBytes, pitch, bytes, rows};
  parameters.dstPtr = {stand_ins_.nodes[place].destination, pitch, bytes, rows};
  parameters.extent = {bytes, rows, 1};
  parameters.kind = cudaMemcpyDefault;
  return parameters;
}

cudaMemsetParams GraphBuilder::memset_parameters(std::uint32_t place, unsigned tag) const {
  const Operation& memset = skeleton().nodes[place].operation;
  cudaMemsetParams parameters{};
  parameters.dst = stand_ins_.nodes[place].destination;
  parameters.pitch = memset.pitch;
  parameters.value = 1 + tag;
  parameters.elementSize = static_cast<unsigned>(memset.element_bytes);
  parameters.width = memset.bytes / memset.element_bytes;
  parameters.height = memset.rows;
  return parameters;
}

cudaHostNodeParams GraphBuilder::host_parameters(std::uint32_t place) const {
  return {count_host_call, stand_ins_.nodes[place].calls};
}

}  // namespace graphbench::worker
