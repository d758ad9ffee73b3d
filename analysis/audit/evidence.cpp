#include "analysis/audit/evidence.h"

#include <algorithm>
#include <cmath>

#include "support/descriptive.h"

namespace graphbench::audit {

void Evidence::add_run(trace::ProgramRun run) {
  double step = 0;
  for (const trace::ProcessSummary& process : run.processes) {
    if (process.steps) step = std::max(step, process.steps->mean());
  }
  if (step > 0) steps_.push_back(step);
  if (has_steps() &&
      (step == 0 || std::abs(step - median(steps_)) >= std::abs(step_ - median(steps_))))
    return;
  run_ = std::move(run);
  step_ = step;
}

void Evidence::add_work_times(const std::vector<trace::Rank>& ranks) {
  for (const trace::Rank& rank : ranks) {
    if (!rank.process->work_times.empty()) work_times_[rank.number] = rank.process->work_times;
  }
}

void Evidence::add_graph_memory(const std::vector<trace::Rank>& ranks) {
  for (const trace::Rank& rank : ranks) {
    // Memory that the program freed meanwhile can outweigh the graph's.
    for (const trace::GraphSummary& graph : rank.process->graphs)
      graph_bytes_.emplace(std::pair(rank.number, graph.number),
                           std::max(graph.device_bytes, 0.0) + std::max(graph.host_bytes, 0.0));
  }
}

double Evidence::graph_bytes(const trace::Rank& rank, int graph) const {
  const auto found = graph_bytes_.find({rank.number, graph});
  return found != graph_bytes_.end() ? found->second : 0;
}

const trace::WorkTimes& Evidence::work_times(const trace::Rank& rank) const {
  static const trace::WorkTimes none;
  return work_times_.contains(rank.number) ? work_times_.at(rank.number) : none;
}

}  // namespace graphbench::audit
