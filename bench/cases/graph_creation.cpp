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

Case creation_case(const char* name, void (*body)(Trial&, Workload&), Grid standard = {},
                   Grid full = single_stream_graphs()) {
  return {.name = name,
          .body = on_workload(body),
          .standard = std::move(standard),
          .full = std::move(full),
          .states = without_a_ready_graph()};
}

const Registration captures{creation_case("Graph/Capture", capture_graph, chains())};
const Registration builds{creation_case("Graph/Build", build_graph)};
const Registration clones{creation_case("Graph/Clone", clone_graph)};
const Registration instantiations{timing_instantiation(
    creation_case("Graph/Instantiate", instantiate_graph, chains() + decoder(), all_shapes()))};
const Registration destructions{creation_case("Graph/Destroy", destroy_graph)};
const Registration exec_destructions{creation_case("Graph/DestroyExec", destroy_exec)};

}  // namespace
}  // namespace graphbench::worker
