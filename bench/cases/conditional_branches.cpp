// IF, IF/ELSE and SWITCH nodes, beside the same kernels with no conditional node.
#include <map>

#include "bench/cases/grids.h"
#include "bench/worker/work/branches.h"

namespace graphbench::worker {
namespace {

using Kind = Branches::Kind;

Branches::Plan make_plan(const Trial& trial, Kind kind) {
  constexpr unsigned kUsualBranches = 4;
  Branches::Plan plan{.kind = kind, .count = trial.number("count")};
  if (trial.has("taken")) plan.value = trial.text("taken") == "yes" ? 1 : 0;
  if (kind == Kind::if_else) plan.bodies = 2;
  if (kind == Kind::switch_node) {
    plan.bodies = trial.has("branches") ? trial.number("branches") : kUsualBranches;
    plan.value = plan.bodies - 1;
  }
  return plan;
}

std::function<void(Trial&)> round_trips_of(Kind kind) {
  return [kind](Trial& trial) {
    const Branches branches(make_plan(trial, kind));
    branches.verify(measure_round_trips(trial, instantiate(branches.build())));
  };
}

void instantiate_branches(Trial& trial) {
  const std::map<std::string, Kind> kinds = {{"plain", Kind::plain},
                                             {"if", Kind::if_node},
                                             {"if-else", Kind::if_else},
                                             {"switch", Kind::switch_node},
                                             {"while", Kind::while_node}};
  const Branches branches(make_plan(trial, kinds.at(trial.text("kind"))));
  const Graph graph = branches.build();
  // The check comes first, because under compute-sanitizer a launch after many instantiations has
  // faulted.
  branches.verify(trial.replay(instantiate(graph)));
  trial.measure([&](Stopwatch& watch) {
    GraphExec exec;
    watch.time([&] { exec = instantiate(graph); });
  });
}

Axis counts() {
  return {"count", {1, 10, 100}};
}

Grid taken_or_not() {
  return grid({{"taken", {"yes", "no"}}, counts()});
}

Case round_trip_case(const char* name, Kind kind, Grid full, Grid standard = {}) {
  return {.name = name,
          .body = round_trips_of(kind),
          .standard = std::move(standard),
          .full = std::move(full),
          .takes_turns = false,
          // These rows make up to 1,600 bodies, which slows later instantiations in the process.
          .full_group = "branches"};
}

const Registration plain{round_trip_case("Conditional/Plain", Kind::plain, grid({counts()}))};
const Registration ifs{round_trip_case("Conditional/If", Kind::if_node, taken_or_not(),
                                       grid({{"taken", {"yes", "no"}}, {"count", {10}}}))};
const Registration if_elses{round_trip_case("Conditional/IfElse", Kind::if_else, taken_or_not())};
const Registration switches{round_trip_case("Conditional/Switch", Kind::switch_node,
                                            grid({{"branches", {4, 16}}, counts()}))};
const Registration branch_instantiations{
    {.name = "Conditional/Instantiate",
     .body = instantiate_branches,
     .full = grid({{"kind", {"plain", "if", "if-else", "switch", "while"}}, counts()}),
     .states = without_a_ready_graph(),
     .full_group = "branch-instantiation"}};

}  // namespace
}  // namespace graphbench::worker
