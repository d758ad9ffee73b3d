// WHILE graphs made before and after an empty profile. On driver 550 the later ones segfaulted.
#include "bench/worker/registry.h"
#include "bench/worker/work/loops.h"
#include "kernels/sleeping_trip.h"

namespace graphbench::worker {
namespace {

constexpr unsigned kGraphs = 1000;

Graph build_sleeping_loop(const DeviceArray<unsigned>& runs, const Stream& stream) {
  Graph graph = make_graph();
  Chain chain(graph.get());
  const cudaGraphConditionalHandle condition = chain.make_condition(1);
  cudaGraph_t body = chain.add_conditional(cudaGraphCondTypeWhile, condition, 1).front();
  check(cudaStreamBeginCaptureToGraph(stream.get(), body, nullptr, nullptr, 0,
                                      cudaStreamCaptureModeThreadLocal),
        "cudaStreamBeginCaptureToGraph");
  launch(kernels::sleeping_trip({runs.data(), condition}), stream);
  check(cudaStreamEndCapture(stream.get(), &body), "cudaStreamEndCapture");
  return graph;
}

void run_graphs(Scenario& scenario, const std::string& phase) {
  scenario.phases.enter(phase);
  const DeviceArray<unsigned> runs(1);
  for (unsigned i = 0; i < kGraphs; ++i) {
    const Graph graph = build_sleeping_loop(runs, scenario.stream);
    const GraphExec exec = instantiate(graph);
    launch(exec, scenario.stream);
    synchronize(scenario.stream);
  }
  throw_deferred_error();
  check_count("runs of the loop's body", runs.read().front(), kGraphs);
}

void conditional_after_profile(Scenario& scenario) {
  require_cuda(kWhileVersion, "WHILE nodes");
  run_graphs(scenario, "BeforeProfile");
  scenario.open_profile(kAttachPhase);
  scenario.phases.enter("ProfilerDetach");
  scenario.profile.close(scenario.axes.has("finalize") ? Finalize::in_callback
                                                       : Finalize::directly);
  run_graphs(scenario, "AfterProfile");
}

const Registration direct{{.name = "Lifecycle/ConditionalAfterProfile",
                           .scenario = conditional_after_profile,
                           .lifecycle = {Point{}},
                           .states = {kNoProfiler, kCuptiFinalized, kNsysGraph, kNsysNode}}};
const Registration in_callback{{.name = "Lifecycle/ConditionalAfterProfile",
                                .scenario = conditional_after_profile,
                                .lifecycle = grid({{"finalize", {"callback"}}}),
                                .states = {kCuptiFinalized}}};

}  // namespace
}  // namespace graphbench::worker
