#include "bench/worker/work/branches.h"

#include "bench/worker/work/loops.h"

namespace graphbench::worker {
namespace {

using Kind = Branches::Kind;

cudaGraphConditionalNodeType node_type(Kind kind) {
#if CUDART_VERSION >= 12080
  if (kind == Kind::switch_node) return cudaGraphCondTypeSwitch;
#endif
  return kind == Kind::while_node ? cudaGraphCondTypeWhile : cudaGraphCondTypeIf;
}

}  // namespace

Branches::Branches(Plan plan) : plan_(plan) {
  require_cuda(kWhileVersion, "conditional nodes");
  if (plan.kind == Kind::if_else) require_cuda(12080, "IF nodes with an ELSE");
  if (plan.kind == Kind::switch_node) require_cuda(12080, "SWITCH nodes");
}

std::optional<unsigned> Branches::taken_body() const {
  if (plan_.kind == Kind::switch_node) return plan_.value;
  if (plan_.value != 0) return 0;
  return plan_.kind == Kind::if_else ? std::optional(1U) : std::nullopt;
}

Graph Branches::build() const {
  Graph graph = make_graph();
  Chain chain(graph.get());
  const bool is_conditional = plan_.kind != Kind::plain;
  const unsigned awaited = taken_body() ? *taken_body() + 1 : 0;
  for (unsigned i = 0; i < plan_.count; ++i) {
    const kernels::Condition condition = is_conditional ? chain.make_condition() : 0;
    chain.add(kernels::decide({state_.data(), condition, is_conditional, plan_.value, awaited}));
    kernels::Branch branch{state_.data(), condition, plan_.kind == Kind::while_node, 0};
    if (!is_conditional) {
      chain.add(kernels::take_branch(branch));
      continue;
    }
    for (cudaGraph_t body : chain.add_conditional(node_type(plan_.kind), condition, plan_.bodies)) {
      Chain(body).add(kernels::take_branch(branch));
      ++branch.index;
    }
  }
  return graph;
}

void Branches::verify(unsigned launches) const {
  const kernels::BranchState state = state_.read().front();
  const std::uint64_t decisions = std::uint64_t{launches} * plan_.count;
  check_count("decisions", state.decisions, decisions);
  check_count("runs of bodies", state.branches_run, taken_body() ? decisions : 0);
  check_count("wrong or late bodies", state.mistakes, 0);
}

}  // namespace graphbench::worker
