// Chains of each kind of node.
#include "bench/cases/grids.h"
#include "bench/worker/work/relay.h"

namespace graphbench::worker {
namespace {

void instantiate_nodes(Trial& trial, NodeRelay& relay) {
  const Graph graph = relay.build();
  trial.measure([&](Stopwatch& watch) {
    GraphExec exec;
    watch.time([&] { exec = instantiate(graph); });
    relay.prove(exec, trial.stream());
  });
}

void measure_launching(Trial& trial, NodeRelay& relay, bool times_the_wait) {
  const GraphExec exec = instantiate(relay.build());
  relay.prove(exec, trial.stream());
  trial.measure([&](Stopwatch& watch) {
    watch.time([&] {
      relay.launch(exec, trial.stream());
      if (times_the_wait) synchronize(trial.stream());
    });
    synchronize(trial.stream());
  });
}

void node_launch_call(Trial& trial, NodeRelay& relay) {
  measure_launching(trial, relay, false);
}

void node_round_trip(Trial& trial, NodeRelay& relay) {
  measure_launching(trial, relay, true);
}

Case node_case(const char* name, void (*body)(Trial&, NodeRelay&), std::vector<State> states = {}) {
  const auto run = [body](Trial& trial) {
    NodeRelay relay(trial.text("kind"), trial.number("nodes"), trial.is_rehearsal());
    body(trial, relay);
    relay.verify();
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

const Registration node_instantiations{
    node_case("Node/Instantiate", instantiate_nodes, without_a_ready_graph())};
const Registration node_launch_calls{node_case("Node/LaunchCall", node_launch_call)};
const Registration node_round_trips{node_case("Node/RoundTrip", node_round_trip)};

}  // namespace
}  // namespace graphbench::worker
