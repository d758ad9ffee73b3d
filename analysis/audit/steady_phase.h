#pragma once

#include "analysis/audit/operation.h"
#include "analysis/trace/summary.h"

namespace graphbench::audit {

/// Operations in a row that capture or instantiate one graph, with what goes with that.
struct GraphBuild {
  std::size_t begin = 0;
  std::size_t end = 0;
  /// Each of these is null if the build has no such call.
  const trace::LoggedCall* instantiation = nullptr;
  const trace::LoggedCall* failed_update = nullptr;
};

/// The steps of one process, as one series of operations. The calls of all its threads are in that
/// series, and a call takes no time there if another thread gives the GPU work meanwhile.
struct SteadyPhase {
  /// The process must have steps, and outlive this.
  SteadyPhase(const trace::ProcessSummary& traced, const trace::WorkTimes& times);

  const trace::ProcessSummary& process;
  /// When each step began, and then when the last one's work ended. Those whose calls were not kept
  /// are left out.
  std::vector<Nanoseconds> bounds;
  Operations operations;
  /// This leaves out the builds of the first step, which belong to the program's start, and those
  /// during which another thread keeps launching.
  std::vector<GraphBuild> builds;

  [[nodiscard]] std::size_t steps() const { return bounds.size() - 1; }
  [[nodiscard]] double duration() const {
    return static_cast<double>(bounds.back() - bounds.front());
  }
  [[nodiscard]] std::string framework() const;
  /// Null if the tap did not describe that graph.
  [[nodiscard]] const trace::GraphContent* graph_of(const trace::LoggedCall& call) const;
};

}  // namespace graphbench::audit
