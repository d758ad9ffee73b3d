#include "bench/targets/recorded_skeleton.h"

#include <algorithm>
#include <cmath>

#include "analysis/recording/limits.h"

namespace graphbench::runner {
namespace {

using protocol::Gap;
using protocol::RecordedNode;

const char* gap_text(Gap gap) {
  constexpr std::array kTexts = {
      "",
      "nodes that the driver does not describe, or that no replay could build, are empty",
      "kernels lack the sizes of their arguments, which drivers give from CUDA 12.4",
      "copies to or from a CUDA array use plain device memory",
      "copies or memsets in another GPU's memory use this GPU's",
      "kernels lack their access policy window, preferred cluster size or NVLink scheduling",
      "kernels that the device may update lack that attribute, and those updates",
      "nodes that free what another graph allocated are empty"};
  return kTexts.at(static_cast<std::size_t>(gap));
}

const char* kind_text(NodeKind kind) {
  if (kind == NodeKind::host) return "host nodes lack the time that their functions take";
  if (kind == NodeKind::event_wait) return "event waits are for an event that has happened already";
  const bool is_empty = kind == NodeKind::semaphore_signal || kind == NodeKind::semaphore_wait ||
                        kind == NodeKind::batch_memop;
  return is_empty ? "semaphore nodes and batches of memory operations are replayed as empty" : "";
}

/// A kernel that may start early is timed from its parent's end, because until then it only waits.
std::int64_t mean_duration(std::span<const RecordedNode> all, std::size_t place,
                           const std::vector<Edge>& edges) {
  const RecordedNode& node = all[place];
  if (node.runs == 0) return 0;
  auto total = static_cast<std::int64_t>(node.sum_of_ends - node.sum_of_starts);
  for (const Edge& edge : edges) {
    if (edge.is_programmatic && all[edge.parent].runs == node.runs)
      total = std::min(total,
                       static_cast<std::int64_t>(node.sum_of_ends - all[edge.parent].sum_of_ends));
  }
  return std::max<std::int64_t>(total, 0) / static_cast<std::int64_t>(node.runs);
}

/// How often each body ran, by owner and body, as far as its kernels show. A body with no kernel
/// has no entry.
using BodyRuns = std::map<std::pair<std::uint32_t, std::uint32_t>, double>;

BodyRuns count_body_runs(std::span<const RecordedNode> nodes) {
  BodyRuns runs;
  for (const RecordedNode& kernel : nodes) {
    if (kernel.operation.kind != NodeKind::kernel) continue;
    // A child graph runs as often as the body that it is in.
    const RecordedNode* node = &kernel;
    while (node->owner != kNoOwner && nodes[node->owner].operation.kind == NodeKind::child)
      node = &nodes[node->owner];
    double& count = runs[{node->owner, node->body}];
    count = std::max(count, static_cast<double>(kernel.runs));
  }
  return runs;
}

/// Decides a conditional node's usual branch or trips. It also adds to `runs` the counts of the
/// node's bodies that have no kernel, which the nodes inside them need.
void settle_outcome(std::uint32_t place, double node_runs, BodyRuns& runs, Operation& operation,
                    Omissions& omissions) {
  std::optional<std::uint32_t> uncounted;
  double unexplained = node_runs;
  double most = -1;
  for (std::uint32_t body = 0; body < operation.bodies; ++body) {
    const auto counted = runs.find({place, body});
    if (counted == runs.end()) {
      uncounted = uncounted.value_or(body);
      continue;
    }
    unexplained -= counted->second;
    if (counted->second > most) std::tie(most, operation.taken) = std::pair(counted->second, body);
  }
  if (node_runs == 0 || most < 0) {
    ++omissions["conditional nodes whose outcome is not known run their first body once"];
    operation.taken = 0;
    runs.try_emplace({place, 0}, node_runs);
  } else if (operation.kind == NodeKind::while_node) {
    operation.trips = std::llround(most / node_runs);
    if (static_cast<double>(operation.trips) * node_runs != most)
      ++omissions["loops whose trips vary make the mean number"];
  } else {
    if (std::max(most, unexplained) < node_runs)
      ++omissions["branches that vary take the usual way"];
    const bool takes_some =
        uncounted || (operation.kind == NodeKind::if_node && operation.bodies == 2);
    if (unexplained > most && uncounted) runs[{place, operation.taken = *uncounted}] = unexplained;
    if (unexplained > most && !takes_some) operation.taken = -1;
  }
}

void settle_outcomes(std::span<const RecordedNode> recorded, std::uint64_t launches,
                     Skeleton& skeleton, Omissions& omissions) {
  BodyRuns runs = count_body_runs(recorded);
  const bool has_records = std::ranges::any_of(recorded, &RecordedNode::runs);
  runs.try_emplace({kNoOwner, 0}, has_records ? launches : 0);
  for (std::uint32_t place = 0; place < recorded.size(); ++place) {
    SkeletonNode& node = skeleton.nodes[place];
    const double node_runs = runs[{node.owner, node.body}];
    if (node.operation.kind == NodeKind::child) runs[{place, 0}] = node_runs;
    if (node.operation.is_conditional())
      settle_outcome(place, node_runs, runs, node.operation, omissions);
  }
}

}  // namespace

Skeleton recorded_skeleton(protocol::RecordedGraph& graph, std::uint64_t launches,
                           std::uint64_t updated_launches, Omissions& omissions) {
  std::uint64_t unusual_updates = graph.other_updates;
  const auto is_usual = [&](std::uint64_t calls, bool is_possible) {
    const bool is_kept = is_possible && updated_launches > 0 && 2 * calls >= updated_launches;
    if (!is_kept) unusual_updates += calls;
    return is_kept;
  };
  Skeleton skeleton{.flags = graph.flags, .is_updated_whole = is_usual(graph.whole_updates, true)};
  std::span<const Edge> edges = graph.edges();
  for (const RecordedNode& recorded : graph.nodes()) {
    SkeletonNode node{recorded.operation,
                      {edges.begin(), edges.begin() + recorded.edge_count},
                      recorded.owner,
                      recorded.body};
    edges = edges.subspan(recorded.edge_count);
    const bool is_sound = node.operation.bodies > 0 || !find_problem(node.operation);
    if (!is_sound) node.operation = {NodeKind::other};
    ++omissions[gap_text(is_sound ? recorded.gap : Gap::unreadable)];
    ++omissions[kind_text(node.operation.kind)];
    node.duration_ns = mean_duration(graph.nodes(), skeleton.nodes.size(), node.edges);
    if (is_usual(recorded.switches, can_change(node.operation, NodeChange::enabling)))
      node.change = NodeChange::enabling;
    if (is_usual(recorded.updates, node.change == NodeChange::none &&
                                       can_change(node.operation, NodeChange::parameters)))
      node.change = NodeChange::parameters;
    skeleton.nodes.push_back(std::move(node));
  }
  settle_outcomes(graph.nodes(), launches, skeleton, omissions);
  omissions["calls that update, enable or disable a node only now and then are not replayed"] +=
      unusual_updates;
  if ((graph.flags & kDeviceLaunchFlag) != 0)
    ++omissions["graphs that the device may launch have only their launches from the host"];
  return skeleton;
}

}  // namespace graphbench::runner
