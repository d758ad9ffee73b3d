#include "analysis/recording/features.h"

#include <algorithm>
#include <map>
#include <numeric>

#include "analysis/recording/inlining.h"

namespace graphbench {
namespace {

using Places = std::vector<std::uint32_t>;
using NodeTest = bool (*)(const SkeletonNode&);

/// This is the size of one pointer and one count.
constexpr std::int64_t kSmallArgumentBytes = 16;

template <NodeKind... Kinds>
bool is_of_kind(const SkeletonNode& node) {
  return ((node.operation.kind == Kinds) || ...);
}

bool has_large_arguments(const SkeletonNode& node) {
  return node.operation.argument_bytes > kSmallArgumentBytes;
}

bool has_programmatic_edge(const SkeletonNode& node) {
  return !std::ranges::all_of(node.edges, &Edge::is_plain);
}

bool has_attributes(const SkeletonNode& node) {
  const Operation& kernel = node.operation;
  return kernel.cluster[0] != 0 || kernel.cooperative != 0 || kernel.priority != 0 ||
         kernel.sync_domain != 0;
}

bool is_conditional_node(const SkeletonNode& node) {
  return node.operation.is_conditional();
}

template <NodeTest Test>
Places find_nodes(const Skeleton& skeleton) {
  Places found;
  for (std::uint32_t place = 0; place < skeleton.nodes.size(); ++place) {
    if (Test(skeleton.nodes[place])) found.push_back(place);
  }
  return found;
}

/// For each node, the edges that it would have in a chain of its body's nodes.
std::vector<std::vector<Edge>> chain_edges(const Skeleton& skeleton) {
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> last_in_body;
  std::vector<std::vector<Edge>> all(skeleton.nodes.size());
  for (std::uint32_t place = 0; place < all.size(); ++place) {
    const SkeletonNode& node = skeleton.nodes[place];
    const auto [last, is_first] = last_in_body.try_emplace({node.owner, node.body}, place);
    if (is_first) continue;
    const auto kept = std::ranges::find(node.edges, last->second, &Edge::parent);
    all[place] = {kept != node.edges.end() ? *kept : Edge{last->second}};
    last->second = place;
  }
  return all;
}

Places find_forks(const Skeleton& skeleton) {
  const auto chain = chain_edges(skeleton);
  Places found;
  for (std::uint32_t place = 0; place < chain.size(); ++place) {
    if (!std::ranges::equal(chain[place], skeleton.nodes[place].edges, {}, &Edge::parent,
                            &Edge::parent))
      found.push_back(place);
  }
  return found;
}

Places find_updated(const Skeleton& skeleton) {
  Places found;
  for (std::uint32_t place = 0; skeleton.is_updated_often && place < skeleton.nodes.size();
       ++place) {
    if (skeleton.is_updated_whole || skeleton.nodes[place].change != NodeChange::none)
      found.push_back(place);
  }
  return found;
}

void make_empty_kernel(SkeletonNode& node) {
  node.operation = {NodeKind::kernel};
}

void shrink_arguments(SkeletonNode& node) {
  node.operation.argument_bytes = kSmallArgumentBytes;
}

void make_edges_plain(SkeletonNode& node) {
  for (Edge& edge : node.edges) edge = {edge.parent};
}

void drop_attributes(SkeletonNode& node) {
  Operation& kernel = node.operation;
  kernel.cluster = {};
  kernel.cooperative = kernel.priority = kernel.sync_domain = kernel.cluster_policy = 0;
}

template <NodeTest Test, void (*Alter)(SkeletonNode&)>
std::optional<Skeleton> alter_nodes(Skeleton skeleton, bool /*keeps_work*/) {
  for (SkeletonNode& node : skeleton.nodes) {
    if (Test(node)) Alter(node);
  }
  return skeleton;
}

std::optional<Skeleton> remove_forks(Skeleton skeleton, bool /*keeps_work*/) {
  auto chain = chain_edges(skeleton);
  for (std::size_t place = 0; place < chain.size(); ++place)
    skeleton.nodes[place].edges = std::move(chain[place]);
  return skeleton;
}

std::optional<Skeleton> remove_updates(Skeleton skeleton, bool /*keeps_work*/) {
  skeleton.is_updated_whole = skeleton.is_updated_often = false;
  for (SkeletonNode& node : skeleton.nodes) node.change = NodeChange::none;
  return skeleton;
}

// NOLINTBEGIN(performance-unnecessary-value-param): the type of Feature::remove
std::optional<Skeleton> remove_conditionals(Skeleton skeleton, bool keeps_work) {
  constexpr double kMostUnrolledNodes = 20'000;
  const std::vector<double> runs = skeleton.runs_per_launch();
  if (keeps_work && std::reduce(runs.begin(), runs.end()) > kMostUnrolledNodes) return std::nullopt;
  return with_bodies_inlined(skeleton, &Operation::is_conditional, keeps_work);
}

std::optional<Skeleton> remove_children(Skeleton skeleton, bool /*keeps_work*/) {
  return with_bodies_inlined(
      skeleton, [](const Operation& each) { return each.kind == NodeKind::child; }, false);
}
// NOLINTEND(performance-unnecessary-value-param)

template <NodeTest Test, void (*Alter)(SkeletonNode&) = make_empty_kernel>
constexpr Feature of_nodes(std::string_view name, std::string_view noun, std::string_view advice,
                           std::string_view detail = "") {
  return {name, noun, advice, find_nodes<Test>, alter_nodes<Test, Alter>, detail};
}

// Inlining adds empty nodes as joins. The features that inline come first, so that removing all
// features in order removes those joins too.
constexpr std::array kFeatures = {
    Feature{"conditionals", "conditional node",
            "Unroll a loop whose trips are known, or do several trips in each pass of its body. "
            "Turn a branch into a kernel that returns early.",
            find_nodes<is_conditional_node>, remove_conditionals},
    Feature{"children", "child graph", "Capture the work straight into the parent graph.",
            find_nodes<is_of_kind<NodeKind::child>>, remove_children},
    of_nodes<is_of_kind<NodeKind::memset>>(
        "memsets", "memset node",
        "Clear the memory with a kernel, or in the kernel that uses it. If a library adds them, "
        "another of its algorithms may need none, such as another attention backend in PyTorch."),
    of_nodes<is_of_kind<NodeKind::memcpy>>(
        "copies", "copy node",
        "Copy with a kernel, or have the producer write to the final place. In PyTorch, copy_ and "
        "clone of a contiguous tensor make a copy node, and an operation with out= does not."),
    of_nodes<is_of_kind<NodeKind::host>>(
        "hosts", "host node",
        "Run the host's work before or after the launch. The GPU waits for each host node."),
    of_nodes<is_of_kind<NodeKind::event_record, NodeKind::event_wait>>(
        "events", "event node",
        "Record and wait for events outside the graph, or use edges for order within it."),
    of_nodes<is_of_kind<NodeKind::alloc, NodeKind::free>>(
        "allocations", "allocation or free node", "Allocate the memory once, before the capture."),
    of_nodes<is_of_kind<NodeKind::empty, NodeKind::semaphore_signal, NodeKind::semaphore_wait,
                        NodeKind::batch_memop, NodeKind::other>>(
        "empties", "empty node", "Join the nodes on either side with edges."),
    Feature{"forks", "node", "Capture on one stream, unless the branches really run side by side.",
            find_forks, remove_forks, " at a fork or a join"},
    of_nodes<has_programmatic_edge, make_edges_plain>(
        "programmatic", "programmatic edge",
        "Turn programmatic dependent launch off in the library that asks for it."),
    of_nodes<has_attributes, drop_attributes>(
        "attributes", "kernel",
        "Use kernels that need no cluster, priority or cooperative launch, where they are as fast.",
        " with a cluster or another attribute"),
    of_nodes<has_large_arguments, shrink_arguments>(
        "arguments", "kernel", "Pass a pointer to device memory in place of a large struct.",
        " with over 16 bytes of arguments"),
    Feature{"updates", "updated node",
            "Keep the buffers at fixed addresses, so that nothing needs an update. In JAX, donate "
            "the inputs that change.",
            find_updated, remove_updates},
};

}  // namespace

std::vector<const Feature*> features_of(const Skeleton& skeleton) {
  std::vector<const Feature*> found;
  for (const Feature& feature : kFeatures) {
    if (!feature.find(skeleton).empty()) found.push_back(&feature);
  }
  return found;
}

std::optional<Skeleton> without_feature(const Skeleton& skeleton, std::string_view name,
                                        bool keeps_work) {
  std::optional<Skeleton> rest = skeleton;
  for (const Feature& feature : kFeatures) {
    const bool is_chosen = name == kAllFeatures || name == feature.name;
    if (rest && is_chosen && !feature.find(*rest).empty())
      rest = feature.remove(std::move(*rest), keeps_work);
  }
  return rest;
}

}  // namespace graphbench
