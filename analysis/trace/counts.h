#pragma once

#include "analysis/trace/call_log.h"
#include "model/program.h"

/// Counts a program's calls by kind, in its whole run and in its steps.
namespace graphbench::trace {

struct ProcessSummary;

/// A blocking copy is both a copy and a wait. The calls of `live_graphs` are the instantiations.
bool is_counted_as(Counted which, const TraceEvent& event);

struct Counts {
  /// By Counted.
  std::array<double, kCounts.size()> calls{};
  /// Those launched one by one, and those of the graphs that were launched.
  double kernels = 0;

  /// `kernels_of_graph` is for the launch of one.
  void add(const TraceEvent& event, std::uint32_t kernels_of_graph);
  double& operator[](Counted which) { return calls.at(static_cast<std::size_t>(which)); }
  double operator[](Counted which) const { return calls.at(static_cast<std::size_t>(which)); }
};

/// The steps whose calls are counted. The first belongs to the start, and the last to the ending.
struct CountedSteps {
  /// The process must have steps. Of a run that was stopped, it takes the later half of them: what
  /// happens once would otherwise weigh more in a slower run.
  CountedSteps(const ProcessSummary& process, bool was_stopped);

  [[nodiscard]] bool holds(const TraceEvent& event) const {
    return count > 0 && event.began >= bounds.front() && event.began < bounds.back();
  }

  /// From 0, for an event that they hold.
  [[nodiscard]] std::size_t step_of(const TraceEvent& event) const;

  /// When each began, and then when the last one ended.
  std::vector<Nanoseconds> bounds;
  std::size_t count = 0;
};

Counts count_in_steps(const ProcessSummary& process, const CountedSteps& steps);

/// In nanoseconds. A wait is also for the work of earlier steps that had none, so they share it.
double slowest_step(const CallLog& log, const CountedSteps& steps);

/// The bytes of device and pinned memory that are allocated and not freed, in each quarter.
std::array<double, 4> memory_growth(const CallLog& log, const CountedSteps& steps);

}  // namespace graphbench::trace
