// Graphs that are captured or instantiated while the steps run.
#include <fmt/format.h>

#include <algorithm>
#include <set>

#include "analysis/audit/fixes.h"

namespace graphbench::audit {
namespace {

/// How a graph differs from the most alike of those that were built before it.
enum class GraphChange { nothing, shape, kernels, unknown };

struct GraphChanges {
  std::map<GraphChange, std::size_t> counts;
  /// The last graph that had new kernels, and the graph that was built just before it.
  const trace::GraphContent* novel = nullptr;
  const trace::GraphContent* before_novel = nullptr;
};

GraphChanges find_graph_changes(const SteadyPhase& steady, const std::vector<GraphBuild>& builds) {
  GraphChanges changes;
  std::set<const trace::LoggedCall*> chosen;
  for (const GraphBuild& build : builds) {
    if (build.instantiation == nullptr) ++changes.counts[GraphChange::unknown];
    chosen.insert(build.instantiation);
  }
  std::set<std::uint64_t> contents;
  std::set<std::uint64_t> structures;
  const trace::GraphContent* last = nullptr;
  for (const trace::LoggedCall& call : steady.process.log.calls()) {
    if (call.call() != Call::instantiate) continue;
    const trace::GraphContent* graph = steady.graph_of(call);
    GraphChange change =
        contents.insert(call.content).second ? GraphChange::shape : GraphChange::nothing;
    if (graph != nullptr && structures.insert(graph->structure).second)
      change = GraphChange::kernels;
    if (chosen.contains(&call)) ++changes.counts[change];
    if (chosen.contains(&call) && change == GraphChange::kernels)
      changes = {changes.counts, graph, last};
    last = graph;
  }
  return changes;
}

std::string graph_change_text(const GraphChanges& changes, std::size_t builds) {
  const GraphChange change = commonest(changes.counts);
  const std::size_t count = changes.counts.at(change);
  const std::string subject = count == builds ? std::string(builds == 1 ? "It" : "Each")
                                              : fmt::format("In {} cases it", count);
  if (change == GraphChange::nothing)
    return subject +
           " has the kernels and shapes of an earlier one, so at most its arguments differ.";
  if (change == GraphChange::shape)
    return subject + " differs from an earlier one only in its shapes.";
  if (change == GraphChange::unknown)
    return subject + " is not instantiated, as when it only updates another.";
  if (changes.before_novel == nullptr) return subject + " has kernels that no earlier one has.";
  return fmt::format("{} has other kernels than any before it, such as ({}) after ({}).", subject,
                     changes.novel->identity.name, changes.before_novel->identity.name);
}

std::string rebuild_advice(const SteadyPhase& steady, GraphChange change) {
  if (change == GraphChange::nothing || change == GraphChange::unknown) {
    return advice_for(
        steady,
        {{"",
          "Keep the executable graph. Pass what changes through device memory, or set it with "
          "cudaGraphExecKernelNodeSetParams."},
         {"PyTorch",
          "Keep the CUDAGraph, and copy new input into its tensors. Under torch.compile, a "
          "parameter or buffer whose address changes causes this: TORCH_LOGS=cudagraphs names it."},
         {"JAX",
          "Reuse the jitted function, and donate its buffers so that their addresses stay the "
          "same."}});
  }
  return advice_for(
      steady,
      {{"", "Pad the input to a few sizes, and build a graph for each before the steps begin."},
       {"PyTorch",
        "Pad the input to a few sizes, and warm each up before the steps begin. torch.compile "
        "records a graph for every shape, even with dynamic=True."},
       {"JAX",
        "Pad the input to a few shapes, and run each once before the steps begin. jax_log_compiles "
        "shows which are new."}});
}

/// torch.compile and PyTorch's manual run a new graph's work eagerly up to three times before they
/// capture it. If about that many steps have no graph, they are counted as part of the rebuilds.
void add_warm_up(const SteadyPhase& steady, Fix& fix) {
  Fixes eager;
  propose_for_eager_work(steady, eager);
  for (const Fix& each : eager) {
    if (2 * each.steps < fix.finding.count || each.steps > 3 * fix.finding.count) continue;
    fix.finding.text +=
        fmt::format(" Warming them up takes {} with no graph.", many(each.steps, "step"));
    fix.apply = [builds = fix.apply, warm_up = each.apply](Operations& operations) {
      builds(operations);
      warm_up(operations);
    };
  }
}

}  // namespace

void propose_for_rebuilds(const SteadyPhase& steady, Fixes& fixes) {
  std::vector<GraphBuild> builds = steady.builds;
  std::erase_if(builds, [](const GraphBuild& build) { return build.failed_update != nullptr; });
  if (builds.empty()) return;
  const GraphChanges changes = find_graph_changes(steady, builds);
  fixes.push_back({{.kind = "rebuild",
                    .count = builds.size(),
                    .text = fmt::format("A graph is built {}. {}",
                                        frequency_text(builds.size(), steady.steps()),
                                        graph_change_text(changes, builds.size())),
                    .advice = rebuild_advice(steady, commonest(changes.counts))},
                   sites_of_builds(steady, builds),
                   [builds](Operations& operations) { remove_builds(builds, operations); }});
  const GraphChange change = commonest(changes.counts);
  if (change == GraphChange::shape || change == GraphChange::kernels)
    add_warm_up(steady, fixes.back());
}

}  // namespace graphbench::audit
