#include "analysis/recording/recording.h"

#include <algorithm>

#include "analysis/recording/operation_fields.h"

namespace graphbench {
namespace {

void append_body(const Recording& recording, std::uint32_t which, std::uint32_t owner,
                 std::uint32_t body, std::vector<SkeletonNode>& nodes) {
  const Recording::Body& stored = recording.bodies[which];
  std::vector<std::uint32_t> places;
  auto edge = stored.edges.begin();
  for (const std::uint32_t operation : stored.nodes) {
    const Recording::SharedOperation& shared = recording.operations[operation];
    SkeletonNode node{.operation = shared.operation, .owner = owner, .body = body};
    for (; edge != stored.edges.end() && edge->first == places.size(); ++edge)
      node.edges.emplace_back(edge->second).parent = places[edge->second.parent];
    places.push_back(static_cast<std::uint32_t>(nodes.size()));
    nodes.push_back(std::move(node));
    for (std::uint32_t inner = 0; inner < shared.bodies.size(); ++inner)
      append_body(recording, shared.bodies[inner], places.back(), inner, nodes);
  }
}

template <typename Key, typename Item>
std::uint32_t find_or_add(std::map<Key, std::uint32_t>& known, Key key, std::vector<Item>& items,
                          Item item) {
  const auto [entry, is_new] =
      known.try_emplace(std::move(key), static_cast<std::uint32_t>(items.size()));
  if (is_new) items.push_back(std::move(item));
  return entry->second;
}

}  // namespace

std::vector<std::int64_t> operation_key(const Operation& operation) {
  std::vector<std::int64_t> key = {static_cast<std::int64_t>(operation.kind), operation.bodies};
  visit_fields(operation.kind, [&]<typename Value>(const char* /*name*/, Value Operation::*member,
                                                   Bounds /*bounds*/) {
    if constexpr (std::is_same_v<Value, Dimensions>) {
      std::ranges::copy(operation.*member, std::back_inserter(key));
    } else {
      key.push_back(static_cast<std::int64_t>(operation.*member));
    }
  });
  return key;
}

Skeleton Recording::skeleton(const Graph& graph) const {
  Skeleton made{.flags = graph.flags,
                .is_captured = graph.is_captured,
                .is_updated_whole = graph.is_updated_whole,
                .is_updated_often = 2 * graph.updated_launches > graph.launches};
  made.nodes.reserve(graph.nodes);
  append_body(*this, graph.body, kNoOwner, 0, made.nodes);
  for (const std::uint32_t node : graph.updated_nodes)
    made.nodes[node].change = NodeChange::parameters;
  for (const std::uint32_t node : graph.switched_nodes)
    made.nodes[node].change = NodeChange::enabling;
  auto duration = graph.durations_ns.begin();
  for (SkeletonNode& node : made.nodes) {
    if (node.operation.kind == NodeKind::kernel && duration != graph.durations_ns.end())
      node.duration_ns = *duration++;
  }
  return made;
}

std::string Recording::kernel_name(const Operation& kernel) const {
  const auto number = static_cast<std::size_t>(kernel.kernel);
  const bool has_name = number < kernel_names.size() && !kernel_names[number].empty();
  return has_name ? kernel_names[number] : "kernel " + std::to_string(number);
}

void RecordingBuilder::add(const Skeleton& skeleton, Recording::Graph graph) {
  std::uint32_t next = 0;
  graph.body = add_body(skeleton, kNoOwner, 0, next);
  graph.nodes = skeleton.nodes.size();
  graph.flags = skeleton.flags;
  graph.is_captured = skeleton.is_captured;
  graph.is_updated_whole = skeleton.is_updated_whole;
  for (std::uint32_t place = 0; place < skeleton.nodes.size(); ++place) {
    const SkeletonNode& node = skeleton.nodes[place];
    if (node.change == NodeChange::parameters) graph.updated_nodes.push_back(place);
    if (node.change == NodeChange::enabling) graph.switched_nodes.push_back(place);
    if (node.operation.kind == NodeKind::kernel)
      graph.durations_ns.push_back(static_cast<std::uint32_t>(node.duration_ns));
  }
  if (std::ranges::count(graph.durations_ns, 0) == std::ssize(graph.durations_ns))
    graph.durations_ns.clear();
  recording_.graphs.push_back(std::move(graph));
}

std::uint32_t RecordingBuilder::add_body(const Skeleton& skeleton, std::uint32_t owner,
                                         std::uint32_t body, std::uint32_t& next) {
  Recording::Body made;
  std::vector<std::uint32_t> places;
  while (next < skeleton.nodes.size() && skeleton.nodes[next].owner == owner &&
         skeleton.nodes[next].body == body) {
    const SkeletonNode& node = skeleton.nodes[next];
    for (Edge edge : node.edges) {
      edge.parent = static_cast<std::uint32_t>(std::ranges::lower_bound(places, edge.parent) -
                                               places.begin());
      made.edges.emplace_back(places.size(), edge);
    }
    places.push_back(next++);
    Recording::SharedOperation shared{node.operation};
    for (std::uint32_t inner = 0; inner < node.operation.bodies; ++inner)
      shared.bodies.push_back(add_body(skeleton, places.back(), inner, next));
    made.nodes.push_back(add_operation(std::move(shared)));
  }
  std::vector<std::uint32_t> key = made.nodes;
  for (const auto& [node, edge] : made.edges) {
    key.insert(key.end(), {kNoOwner, node, edge.parent, static_cast<std::uint32_t>(edge.port),
                           static_cast<std::uint32_t>(edge.is_programmatic)});
  }
  return find_or_add(known_bodies_, std::move(key), recording_.bodies, std::move(made));
}

std::uint32_t RecordingBuilder::add_operation(Recording::SharedOperation shared) {
  std::vector<std::int64_t> key = operation_key(shared.operation);
  key.insert(key.end(), shared.bodies.begin(), shared.bodies.end());
  return find_or_add(known_operations_, std::move(key), recording_.operations, std::move(shared));
}

}  // namespace graphbench
