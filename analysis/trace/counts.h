#pragma once

#include <algorithm>

#include "analysis/trace/call_log.h"
#include "model/program.h"

/// Counts a program's calls by kind, in its whole run and in its steps.
namespace graphbench::trace {

struct ProcessSummary;
struct Steps;

/// Whether the event adds to this count. A blocking copy is both a copy and a wait. For
/// `live_graphs` it matches the instantiations.
bool is_counted_as(Counted which, const TraceEvent& event);

struct Counts {
  /// By Counted.
  std::array<double, kCounts.size()> calls{};
  /// The kernels launched one by one, plus the kernels in each graph that was launched.
  double kernels = 0;

  /// `kernels_of_graph` is used only if the event launches a graph.
  void add(const TraceEvent& event, std::uint32_t kernels_of_graph);
  double& operator[](Counted which) { return calls.at(static_cast<std::size_t>(which)); }
  double operator[](Counted which) const { return calls.at(static_cast<std::size_t>(which)); }
};

/// The steps whose calls are counted. The first step is left out as part of the program's start,
/// and the last as part of its ending.
struct CountedSteps {
  /// The process must have steps. If the run was stopped, only the later half of them is taken,
  /// because a cost that is paid once would otherwise weigh more in a slower run.
  CountedSteps(const ProcessSummary& process, bool was_stopped);
  CountedSteps(const Steps& steps, const CallLog& log, bool was_stopped);

  [[nodiscard]] bool holds(const TraceEvent& event) const {
    return count > 0 && event.began >= bounds.front() && event.began < bounds.back();
  }

  /// Returns the number of the event's step, from 0. holds() must be true of the event.
  [[nodiscard]] std::size_t step_of(const TraceEvent& event) const;

  /// When each step began, followed by when the last one ended.
  std::vector<Nanoseconds> bounds;
  std::size_t count = 0;
};

Counts count_in_steps(const ProcessSummary& process, const CountedSteps& steps);

/// Returns the time of the slowest step, in nanoseconds. A wait also covers the work of the steps
/// just before it that did not wait, so its time is shared among them.
double slowest_step(const CallLog& log, const CountedSteps& steps);

/// Returns the net bytes of device and pinned memory allocated in each quarter of the steps.
std::array<double, 4> memory_growth(const CallLog& log, const CountedSteps& steps);

/// Whether something grows in each quarter of the steps after the first. A leak may begin late.
inline bool is_sustained(const std::array<double, 4>& growth) {
  return std::min({growth[1], growth[2], growth[3]}) > 0;
}

}  // namespace graphbench::trace
