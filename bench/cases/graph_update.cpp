// Changing an executable graph, beside making a new one.
#include <array>

#include "bench/cases/grids.h"
#include "bench/worker/work/loops.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

/// Makes the change and runs the graph. The driver may put work off until that launch, so with
/// `span:relaunch` the launch is timed too.
template <typename Change>
void change_and_run(const Trial& trial, Stopwatch& watch, Workload& work, const GraphExec& exec,
                    Change change) {
  const bool times_the_launch = trial.text("span") == "relaunch";
  watch.time([&] {
    change();
    if (times_the_launch) work.run(exec, trial.stream());
  });
  if (!times_the_launch) work.run(exec, trial.stream());
}

/// Switches every node between two arguments, by way of `replace`.
void measure_replacing(Trial& trial, Workload& work, void (*replace)(GraphExec&, const Graph&)) {
  const std::array graphs = {work.build_tagged(0), work.build_tagged(1)};
  GraphExec exec = instantiate(graphs[0]);
  work.run(exec, trial.stream());
  unsigned tag = 0;
  trial.measure([&](Stopwatch& watch) {
    tag = 1 - tag;
    change_and_run(trial, watch, work, exec, [&] { replace(exec, graphs.at(tag)); });
    work.expect_tags(tag * work.size());
  });
}

void update_graph(Trial& trial, Workload& work) {
  measure_replacing(trial, work, [](GraphExec& exec, const Graph& graph) {
    cudaGraphExecUpdateResultInfo result{};
    check(cudaGraphExecUpdate(exec.get(), graph.get(), &result), "cudaGraphExecUpdate");
  });
}

void reinstantiate(Trial& trial, Workload& work) {
  measure_replacing(trial, work, [](GraphExec& exec, const Graph& graph) {
    exec.reset();
    exec = instantiate(graph);
  });
}

void update_node(Trial& trial, Workload& work) {
  Nodes nodes;
  const Graph graph = work.build(&nodes);
  const GraphExec exec = instantiate(graph);
  work.run(exec, trial.stream());
  const unsigned middle = work.size() / 2;
  unsigned tag = 0;
  trial.measure([&](Stopwatch& watch) {
    const KernelCall call = work.call(middle, ++tag);
    const KernelParameters parameters(call);
    change_and_run(trial, watch, work, exec, [&] {
      check(cudaGraphExecKernelNodeSetParams(exec.get(), nodes[middle], parameters.get()),
            "cudaGraphExecKernelNodeSetParams");
    });
    work.expect_tags(tag);
  });
}

/// The node that is switched is an extra one at the end of the graph, and counts its own runs.
void measure_switching(Trial& trial, Workload& work, bool enable) {
  Nodes nodes;
  const Graph graph = work.build(&nodes);
  const DeviceLoop counter(1);
  cudaGraphNode_t node =
      add_kernel_node(graph.get(), std::span(nodes).last(1), counter.trip().front());
  const GraphExec exec = instantiate(graph);
  const auto set_enabled = [&](bool enabled) {
    check(cudaGraphNodeSetEnabled(exec.get(), node, enabled ? 1 : 0), "cudaGraphNodeSetEnabled");
  };
  // Of an iteration's two launches, exactly one has the node enabled.
  counter.verify(trial.measure([&](Stopwatch& watch) {
    set_enabled(!enable);
    work.run(exec, trial.stream());
    change_and_run(trial, watch, work, exec, [&] { set_enabled(enable); });
  }));
}

void disable_node(Trial& trial, Workload& work) {
  measure_switching(trial, work, false);
}

void enable_node(Trial& trial, Workload& work) {
  measure_switching(trial, work, true);
}

Case update_case(const char* name, void (*body)(Trial&, Workload&), Grid standard = {}) {
  const Grid graphs = shaped({"chain"}, {100, 1000}) + decoder();
  return {.name = name,
          .body = on_workload(body, Workload::Kernels::tagged),
          .standard = std::move(standard),
          .full = grid({{"span", {"call", "relaunch"}}}, graphs)};
}

const Registration updates{update_case("Graph/Update", update_graph,
                                       grid({{"span", {"relaunch"}}}, shaped({"chain"}, {1000})))};
const Registration node_updates{update_case("Graph/UpdateNode", update_node)};
const Registration reinstantiations{
    timing_instantiation(update_case("Graph/Reinstantiate", reinstantiate))};
const Registration disablings{update_case("Graph/DisableNode", disable_node)};
const Registration enablings{update_case("Graph/EnableNode", enable_node)};

}  // namespace
}  // namespace graphbench::worker
