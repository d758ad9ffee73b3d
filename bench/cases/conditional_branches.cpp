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
  // First, because under compute-sanitizer a launch after many instantiations has faulted.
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

const Registration plain{
    {.name = "Conditional/Plain", .body = round_trips_of(Kind::plain), .full = grid({counts()})}};
const Registration ifs{{.name = "Conditional/If",
                        .body = round_trips_of(Kind::if_node),
                        .standard = grid({{"taken", {"yes", "no"}}, {"count", {10}}}),
                        .full = taken_or_not()}};
const Registration if_elses{
    {.name = "Conditional/IfElse", .body = round_trips_of(Kind::if_else), .full = taken_or_not()}};
const Registration switches{{.name = "Conditional/Switch",
                             .body = round_trips_of(Kind::switch_node),
                             .full = grid({{"branches", {4, 16}}, counts()})}};
const Registration branch_instantiations{
    {.name = "Conditional/Instantiate",
     .body = instantiate_branches,
     .full = grid({{"kind", {"plain", "if", "if-else", "switch", "while"}}, counts()}),
     .states = without_a_ready_graph()}};

}  // namespace
}  // namespace graphbench::worker
