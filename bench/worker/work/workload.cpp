#include "bench/worker/work/workload.h"

#include <fmt/format.h>

namespace graphbench::worker {

Workload::Workload(Topology topology, Kernels kernels)
    : topology_(std::move(topology)), kernels_(kernels), arguments_(size()) {
  if (topology_.style == Topology::Style::pdl) {
    require_cuda(12030, "programmatic edges");
    if (device_attribute(cudaDevAttrComputeCapabilityMajor) < 9) {
      throw Unsupported("compute capability 9.0 is needed for programmatic dependent launch");
    }
  }
  for (unsigned node = 0; node < size(); ++node) arguments_[node].node = node;
  if (kernels == Kernels::checked) allocate_counters();
  for (unsigned node = 0; node < size(); ++node) calls_.push_back(call(node, 0));
}

// A node awaits its parents in this replay. A root awaits the sinks in the replay before.
void Workload::allocate_counters() {
  std::vector<unsigned> awaited = topology_.sinks();
  const auto sink_count = static_cast<unsigned>(awaited.size());
  for (const auto& parents : topology_.parents) {
    awaited.insert(awaited.end(), parents.begin(), parents.end());
  }
  counters_ = RunCounters{DeviceArray<unsigned>(size()), DeviceArray<kernels::Totals>(1),
                          DeviceArray<unsigned>(awaited)};

  const unsigned* next_parents = counters_->awaited.data() + sink_count;
  for (kernels::CheckedNode& argument : arguments_) {
    const auto parent_count = static_cast<unsigned>(topology_.parents[argument.node].size());
    const bool is_root = parent_count == 0;
    argument.runs = counters_->runs.data();
    argument.totals = counters_->totals.data();
    argument.awaited = is_root ? counters_->awaited.data() : next_parents;
    argument.awaited_count = is_root ? sink_count : parent_count;
    argument.lead = is_root ? 0 : 1;
    next_parents += parent_count;
  }
}

KernelCall Workload::call(unsigned node, unsigned tag) const {
  kernels::CheckedNode argument = arguments_[node];
  argument.tag = tag;
  if (topology_.style == Topology::Style::decoder) return kernels::decoder_step(argument);
  if (topology_.style == Topology::Style::pdl) return kernels::overlapping(argument);
  return kernels_ == Kernels::empty ? kernels::empty() : kernels::checked(argument);
}

Graph Workload::build(Nodes* nodes) const {
  Graph graph = make_graph();
  Nodes added = add_kernels(graph.get(), topology_, calls_);
  if (nodes != nullptr) *nodes = std::move(added);
  return graph;
}

Graph Workload::build_tagged(unsigned tag) const {
  std::vector<KernelCall> tagged;
  for (unsigned node = 0; node < size(); ++node) tagged.push_back(call(node, tag));
  Graph graph = make_graph();
  add_kernels(graph.get(), topology_, tagged);
  return graph;
}

void Workload::prove(const GraphExec& exec, const Stream& stream) {
  if (!counters_) return;
  launch(exec, stream);
  run(exec, stream);
}

void Workload::prove(const Graph& graph, const Stream& stream) {
  if (counters_) prove(instantiate(graph), stream);
}

void Workload::verify() const {
  if (!counters_) return;
  const unsigned expected_runs = graph_runs_ + other_runs_;
  if (expected_runs == 0) throw std::logic_error("the case never ran its workload");
  const std::vector<unsigned> runs = counters_->runs.read();
  for (unsigned node = 0; node < size(); ++node) {
    if (runs[node] != expected_runs) {
      check_count(fmt::format("runs of node {}", node), runs[node], expected_runs);
    }
  }
  const kernels::Totals totals = counters_->totals.read().front();
  check_count("starts out of dependency order", totals.order_violations, 0);
  check_count("as the sum of the updated arguments", totals.tags, expected_tags_);
}

TracedWork Workload::traced_work() const {
  if (is_launched_from_device_) return {};
  return {std::uint64_t{graph_runs_ + other_runs_} * size(), graph_runs_};
}

std::function<void(Trial&)> on_workload(std::function<void(Trial&, Workload&)> body,
                                        Workload::Kernels timed_kernels) {
  return [body = std::move(body), timed_kernels](Trial& trial) {
    const Topology topology = make_topology(trial.text("shape"), trial.number("nodes"));
    trial.rehearse([&](Trial& rehearsal) {
      Workload checked(topology, Workload::Kernels::checked);
      body(rehearsal, checked);
      checked.verify();
      trial.expect_traced(checked.traced_work());
    });
    Workload timed(topology, timed_kernels);
    body(trial, timed);
    trial.expect_traced(timed.traced_work());
  };
}

}  // namespace graphbench::worker
