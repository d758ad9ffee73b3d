#include "analysis/recording/inlining.h"

#include <algorithm>
#include <map>

namespace graphbench {
namespace {

class Inliner {
 public:
  Inliner(const Skeleton& skeleton, const std::function<bool(const Operation&)>& is_chosen,
          bool unrolls)
      : old_(skeleton.nodes), is_chosen_(is_chosen), unrolls_(unrolls), places_(old_.size()) {
    for (std::uint32_t place = 0; place < old_.size(); ++place)
      members_[{old_[place].owner, old_[place].body}].push_back(place);
  }

  std::vector<SkeletonNode> run() {
    copy_body({kNoOwner, 0}, {kNoOwner, 0}, {}, false);
    return std::move(made_);
  }

 private:
  /// An owner, and one of its bodies.
  using BodyId = std::pair<std::uint32_t, std::uint32_t>;

  /// The body's roots get the edges `entry`. Returns the edges from its last nodes.
  std::vector<Edge> copy_body(BodyId from, BodyId into, const std::vector<Edge>& entry,
                              bool is_updated) {
    std::map<std::uint32_t, bool> has_child;
    for (const std::uint32_t place : members_[from]) {
      std::vector<Edge> edges = old_[place].edges.empty() ? entry : old_[place].edges;
      for (std::size_t edge = 0; edge < old_[place].edges.size(); ++edge) {
        has_child[edges[edge].parent] = true;
        edges[edge].parent = places_[edges[edge].parent];
      }
      places_[place] = is_chosen_(old_[place].operation)
                           ? inline_node(place, into, std::move(edges), is_updated)
                           : copy_node(place, into, std::move(edges), is_updated);
    }
    std::vector<Edge> exits;
    for (const std::uint32_t place : members_[from]) {
      if (!has_child[place]) exits.push_back({places_[place]});
    }
    return exits.empty() ? entry : exits;
  }

  std::uint32_t copy_node(std::uint32_t place, BodyId into, std::vector<Edge> edges,
                          bool is_updated) {
    const auto copy = static_cast<std::uint32_t>(made_.size());
    SkeletonNode& node = made_.emplace_back(old_[place]);
    node.edges = std::move(edges);
    std::tie(node.owner, node.body) = into;
    // The update of a child graph becomes one of each of its nodes.
    if (is_updated && node.change == NodeChange::none && node.operation.kind <= NodeKind::child)
      node.change = NodeChange::parameters;
    if (node.operation.kind == NodeKind::free)
      node.operation.distance = copy - places_[place - node.operation.distance];
    for (std::uint32_t body = 0; body < old_[place].operation.bodies; ++body)
      copy_body({place, body}, {copy, body}, {}, false);
    return copy;
  }

  std::uint32_t inline_node(std::uint32_t place, BodyId into, std::vector<Edge> edges,
                            bool is_updated) {
    const Operation& owner = old_[place].operation;
    const bool is_loop = owner.kind == NodeKind::while_node;
    const std::int64_t body = owner.is_conditional() && !is_loop ? owner.taken : 0;
    std::int64_t times = body >= 0 ? 1 : 0;
    if (is_loop) times = unrolls_ ? owner.trips : std::min<std::int64_t>(owner.trips, 1);
    const std::size_t size_before = made_.size();
    for (Edge& edge : edges) edge = {edge.parent};
    for (; times > 0; --times) {
      if (edges.size() > 1) edges = {{join(into, edges)}};
      edges = copy_body({place, body}, into, edges,
                        is_updated || old_[place].change == NodeChange::parameters);
    }
    return made_.size() > size_before && edges.size() == 1 ? edges[0].parent : join(into, edges);
  }

  /// Adds an empty node that joins the edges. Without it, every last node of one body would need an
  /// edge to every root of the next.
  std::uint32_t join(BodyId into, const std::vector<Edge>& edges) {
    made_.push_back({.edges = edges, .owner = into.first, .body = into.second});
    return static_cast<std::uint32_t>(made_.size() - 1);
  }

  const std::vector<SkeletonNode>& old_;
  const std::function<bool(const Operation&)>& is_chosen_;
  bool unrolls_;
  std::map<BodyId, std::vector<std::uint32_t>> members_;
  /// For each old node, the new one after which its work is done.
  std::vector<std::uint32_t> places_;
  std::vector<SkeletonNode> made_;
};

}  // namespace

Skeleton with_bodies_inlined(const Skeleton& skeleton,
                             const std::function<bool(const Operation&)>& is_chosen, bool unrolls) {
  Skeleton flat = skeleton;
  flat.nodes = Inliner(skeleton, is_chosen, unrolls).run();
  return flat;
}

}  // namespace graphbench
