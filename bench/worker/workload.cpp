#include "bench/worker/workload.h"

#include <fmt/format.h>

#include "kernels/basic.h"

namespace graphbench::worker {

Workload::Workload(Topology topology, Kernels kernels) : topology_(std::move(topology)) {
  if (kernels == Kernels::checked) {
    make_checked_calls();
  } else {
    calls_.assign(topology_.size(), kernels::empty());
  }
}

// A node awaits its parents in this replay. A root awaits the sinks in the replay before.
void Workload::make_checked_calls() {
  std::vector<unsigned> awaited = topology_.sinks();
  const auto sink_count = static_cast<unsigned>(awaited.size());
  for (const auto& parents : topology_.parents) {
    awaited.insert(awaited.end(), parents.begin(), parents.end());
  }
  ledger_ = Ledger{DeviceArray<unsigned>(topology_.size()), DeviceArray<unsigned>(1),
                   DeviceArray<unsigned>(awaited)};

  const unsigned* next_parents = ledger_->awaited.data() + sink_count;
  for (unsigned node = 0; node < topology_.size(); ++node) {
    const auto parent_count = static_cast<unsigned>(topology_.parents[node].size());
    const bool is_root = parent_count == 0;
    calls_.push_back(kernels::checked({.runs = ledger_->runs.data(),
                                       .order_violations = ledger_->order_violations.data(),
                                       .node = node,
                                       .awaited = is_root ? ledger_->awaited.data() : next_parents,
                                       .awaited_count = is_root ? sink_count : parent_count,
                                       .lead = is_root ? 0U : 1U}));
    next_parents += parent_count;
  }
}

Graph Workload::build() const {
  Graph graph = make_graph();
  std::vector<cudaGraphNode_t> nodes;
  std::vector<cudaGraphNode_t> parents;
  for (unsigned node = 0; node < topology_.size(); ++node) {
    parents.clear();
    for (const unsigned parent : topology_.parents[node]) parents.push_back(nodes[parent]);
    nodes.push_back(add_kernel_node(graph.get(), parents, calls_[node]));
  }
  return graph;
}

void Workload::prove(const GraphExec& exec, const Stream& stream) {
  if (!ledger_) return;
  launch(exec, stream);
  run(exec, stream);
}

void Workload::verify() const {
  if (!ledger_) return;
  if (expected_runs_ == 0) throw std::logic_error("the case never ran its workload");
  const std::vector<unsigned> runs = ledger_->runs.read();
  for (unsigned node = 0; node < topology_.size(); ++node) {
    if (runs[node] != expected_runs_) {
      check_count(fmt::format("runs of node {}", node), runs[node], expected_runs_);
    }
  }
  check_count("starts out of dependency order", ledger_->order_violations.read().front(), 0);
}

std::function<void(Trial&)> on_workload(void (*body)(Trial&, Workload&)) {
  return [body](Trial& trial) {
    const Topology topology = make_topology(trial.text("shape"), trial.number("nodes"));
    trial.rehearse([&](Trial& rehearsal) {
      Workload checked(topology, Workload::Kernels::checked);
      body(rehearsal, checked);
      checked.verify();
    });
    Workload timed(topology, Workload::Kernels::empty);
    body(trial, timed);
  };
}

}  // namespace graphbench::worker
