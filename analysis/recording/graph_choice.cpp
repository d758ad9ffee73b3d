#include "analysis/recording/graph_choice.h"

#include <algorithm>

#include "analysis/recording/limits.h"
#include "analysis/recording/operation_fields.h"
#include "support/display.h"
#include "support/errors.h"
#include "support/strings.h"

namespace graphbench {
namespace {

double use_of(const Recording::Graph* graph) {
  return static_cast<double>(graph->launches) * static_cast<double>(graph->nodes);
}

GraphList by_use(const Recording& recording) {
  GraphList all;
  for (const Recording::Graph& graph : recording.graphs) all.push_back(&graph);
  std::ranges::stable_sort(all, std::greater(), use_of);
  return all;
}

GraphList numbered_graphs(const Recording& recording, const std::string& choice) {
  std::map<std::string, const Recording::Graph*> by_number;
  std::vector<std::string> numbers;
  for (const Recording::Graph& graph : recording.graphs)
    by_number[numbers.emplace_back(std::to_string(graph.number))] = &graph;
  GraphList chosen;
  for (const std::string& word : split(choice, ',')) {
    const auto found = by_number.find(std::string(trimmed(word)));
    if (found == by_number.end())
      throw UsageError(fmt::format("--graph: the recording has no graph '{}'; it has {}", word,
                                   first_few(numbers)));
    if (std::ranges::count(chosen, found->second) == 0) chosen.push_back(found->second);
  }
  return chosen;
}

}  // namespace

std::string recording_name(const std::filesystem::path& file) {
  return printable(file.stem().string());
}

GraphList choose_graphs(const Recording& recording, const std::string& choice) {
  constexpr std::size_t kMostByDefault = 4;
  constexpr double kLeastShareOfMostUsed = 0.05;
  constexpr std::size_t kMostChosen = 512;
  GraphList graphs =
      choice.empty() || choice == "all" ? by_use(recording) : numbered_graphs(recording, choice);
  if (choice.empty()) {
    const double least = kLeastShareOfMostUsed * use_of(graphs.front());
    graphs.resize(std::min(graphs.size(), kMostByDefault));
    std::erase_if(graphs, [&](const Recording::Graph* graph) { return use_of(graph) < least; });
  }
  if (graphs.size() <= kMostChosen) return graphs;
  throw UsageError(fmt::format("--graph: {} graphs are more than the limit of {} in one run",
                               graphs.size(), kMostChosen));
}

const Recording::Graph& choose_one_graph(const Recording& recording, const std::string& choice) {
  const GraphList graphs = choose_graphs(recording, choice);
  if (!choice.empty() && graphs.size() > 1) throw UsageError("--graph: give one graph's number");
  return *graphs.front();
}

GraphList graphs_in_rotation(const Recording& recording) {
  constexpr double kLongestPassNs = 3e9;
  constexpr std::size_t kMostNodesInPass = 300'000;
  GraphList graphs;
  double pass_ns = 0;
  std::size_t nodes = 0;
  for (const Recording::Graph* graph : by_use(recording)) {
    if (graph->launches == 0 || (nodes += graph->nodes) > kMostNodesInPass ||
        (pass_ns += estimated_launch_ns(recording.skeleton(*graph))) > kLongestPassNs)
      break;
    graphs.push_back(graph);
  }
  return graphs.size() > 1 ? graphs : GraphList();
}

std::string nodes_text(const Skeleton& skeleton) {
  std::map<NodeKind, std::size_t> counts;
  for (const SkeletonNode& node : skeleton.nodes) ++counts[node.operation.kind];
  std::vector<std::string> parts;
  parts.reserve(counts.size());
  for (const auto& [kind, count] : counts)
    parts.push_back(fmt::format("{} {}", count, name_of(kind)));
  return fmt::format("{} ({})", counted(skeleton.nodes.size(), "node"), list_text(parts));
}

}  // namespace graphbench
