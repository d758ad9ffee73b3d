// Chains of each kind of node.
#include "bench/cases/grids.h"
#include "bench/worker/work/node_chain.h"

namespace graphbench::worker {
namespace {

void instantiate_nodes(Trial& trial, NodeChain& nodes) {
  const Graph graph = nodes.build();
  trial.measure([&](Stopwatch& watch) {
    GraphExec exec;
    watch.time([&] { exec = instantiate(graph); });
    nodes.prove(exec, trial.stream());
  });
}

void measure_launching(Trial& trial, NodeChain& nodes, bool times_the_wait) {
  const GraphExec exec = instantiate(nodes.build());
  nodes.prove(exec, trial.stream());
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      nodes.launch(exec, trial.stream());
      if (times_the_wait) synchronize(trial.stream());
    });
    synchronize(trial.stream());
  });
}

void node_launch_call(Trial& trial, NodeChain& nodes) {
  measure_launching(trial, nodes, false);
}

void node_round_trip(Trial& trial, NodeChain& nodes) {
  measure_launching(trial, nodes, true);
}

Case node_case(const char* name, void (*body)(Trial&, NodeChain&),
               std::vector<ProfilerState> states = {}) {
  const auto run = [body](Trial& trial) {
    NodeChain nodes(trial.text("kind"), trial.number("nodes"), trial.is_rehearsal());
    body(trial, nodes);
    nodes.verify();
  };
  return {.name = name,
          .body =
              [run](Trial& trial) {
                trial.rehearse(run);
                run(trial);
              },
          .full = grid({{"kind", {"kernel", "memcpy", "memset", "event"}},
                        {"nodes", {10, 100, 1000}}}) +
                  grid({{"kind", {"host", "allocation"}}, {"nodes", {1, 10, 100}}}),
          .states = std::move(states),
          .arrange = in_group("nodes")};
}

const Registration node_instantiations{timing_instantiation(
    node_case("Node/Instantiate", instantiate_nodes, without_a_ready_graph()))};
const Registration node_launch_calls{node_case("Node/LaunchCall", node_launch_call)};
const Registration node_round_trips{node_case("Node/RoundTrip", node_round_trip)};

}  // namespace
}  // namespace graphbench::worker
