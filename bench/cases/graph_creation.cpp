// What it costs to make a graph, and to destroy it.
#include "bench/cases/grids.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

/// Times `make`, whose graph or executable graph is destroyed outside the span.
template <typename Make>
void measure_making(Trial& trial, Workload& work, Make make) {
  trial.measure([&](Stopwatch& watch) {
    decltype(make()) made;
    watch.time([&] { made = make(); });
    work.prove(made, trial.stream());
  });
}

void capture_graph(Trial& trial, Workload& work) {
  measure_making(trial, work, [&] { return capture_chain(work.calls(), trial.stream()); });
}

void build_graph(Trial& trial, Workload& work) {
  measure_making(trial, work, [&] { return work.build(); });
}

void clone_graph(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  measure_making(trial, work, [&] { return clone(graph); });
}

void instantiate_graph(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  measure_making(trial, work, [&] { return instantiate(graph); });
}

void destroy_graph(Trial& trial, Workload& work) {
  trial.measure([&](Stopwatch& watch) {
    Graph graph = work.build();
    work.prove(graph, trial.stream());
    watch.time([&] { graph.reset(); });
  });
}

void destroy_exec(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  trial.measure([&](Stopwatch& watch) {
    GraphExec exec = instantiate(graph);
    work.run(exec, trial.stream());
    watch.time([&] { exec.reset(); });
  });
}

const Registration captures{{.name = "Graph/Capture",
                             .body = on_workload(capture_graph),
                             .standard = chains(),
                             .full = single_stream_graphs(),
                             .states = without_a_ready_graph()}};
const Registration builds{{.name = "Graph/Build",
                           .body = on_workload(build_graph),
                           .full = single_stream_graphs(),
                           .states = without_a_ready_graph()}};
const Registration clones{{.name = "Graph/Clone",
                           .body = on_workload(clone_graph),
                           .full = single_stream_graphs(),
                           .states = without_a_ready_graph()}};
const Registration instantiations{{.name = "Graph/Instantiate",
                                   .body = on_workload(instantiate_graph),
                                   .standard = chains() + decoder(),
                                   .full = all_shapes(),
                                   .states = without_a_ready_graph()}};
const Registration destructions{{.name = "Graph/Destroy",
                                 .body = on_workload(destroy_graph),
                                 .full = single_stream_graphs(),
                                 .states = without_a_ready_graph()}};
const Registration exec_destructions{{.name = "Graph/DestroyExec",
                                      .body = on_workload(destroy_exec),
                                      .full = single_stream_graphs(),
                                      .states = without_a_ready_graph()}};

}  // namespace
}  // namespace graphbench::worker
