#include "analysis/trace/counts.h"

#include <algorithm>

#include "analysis/trace/summary.h"

namespace graphbench::trace {

bool is_counted_as(Counted which, const TraceEvent& event) {
  const Call call = event.call();
  if (which == Counted::failed_updates) return call == Call::update && event.result != 0;
  if (which == Counted::updates) return call == Call::update;
  if (event.result != 0) return false;
  if (which == Counted::captures) return call == Call::begin_capture;
  if (which == Counted::instantiations || which == Counted::live_graphs)
    return call == Call::instantiate;
  if (event.has(TraceEvent::kCaptured)) return false;
  if (which == Counted::syncs) return call == Call::wait || call == Call::blocking_copy;
  if (which == Counted::copies) return call == Call::copy || call == Call::blocking_copy;
  if (which == Counted::allocations) return event.info().gives_memory();
  return call == (which == Counted::eager_launches ? Call::kernel : Call::launch);
}

void Counts::add(const TraceEvent& event, std::uint32_t kernels_of_graph) {
  for (const CountedInfo& each : kCounts) {
    if (each.which != Counted::live_graphs && is_counted_as(each.which, event))
      ++(*this)[each.which];
  }
  if (is_counted_as(Counted::eager_launches, event)) ++kernels;
  if (is_counted_as(Counted::graph_launches, event)) kernels += std::max(kernels_of_graph, 1U);
}

CountedSteps::CountedSteps(const ProcessSummary& process, bool was_stopped)
    : CountedSteps(*process.steps, process.log, was_stopped) {}

CountedSteps::CountedSteps(const Steps& steps, const CallLog& log, bool was_stopped)
    : bounds(std::ranges::lower_bound(steps.starts, log.whole_from()), steps.starts.end()) {
  if (bounds.size() < 3) {
    bounds.push_back(steps.ended);
  } else {
    bounds.erase(bounds.begin(), bounds.begin() + (was_stopped ? std::ssize(bounds) / 2 : 1));
  }
  count = bounds.size() - 1;
}

std::size_t CountedSteps::step_of(const TraceEvent& event) const {
  return std::ranges::upper_bound(bounds, event.began) - bounds.begin() - 1;
}

Counts count_in_steps(const ProcessSummary& process, const CountedSteps& steps) {
  Counts counts;
  for (const LoggedCall& call : process.log.calls()) {
    if (!steps.holds(call)) continue;
    const auto graph = process.contents.find(call.content);
    counts.add(call, graph != process.contents.end() ? graph->second.nodes[0] : 0);
  }
  return counts;
}

double slowest_step(const CallLog& log, const CountedSteps& steps) {
  std::vector<double> waits(steps.count);
  for (const LoggedCall& call : log.calls()) {
    if (steps.holds(call) && (is_counted_as(Counted::syncs, call) || call.copies_to_pageable))
      waits[steps.step_of(call)] += static_cast<double>(call.took());
  }
  double slowest = 0;
  double sharers = 1;
  for (std::size_t step = 0; step < steps.count; ++step) {
    const auto took = static_cast<double>(steps.bounds[step + 1] - steps.bounds[step]);
    const double waited = std::min(waits[step], took);
    slowest = std::max(slowest, took - waited + waited / sharers);
    sharers = waited > 0 ? 1 : sharers + 1;
  }
  return slowest;
}

std::array<double, 4> memory_growth(const CallLog& log, const CountedSteps& steps) {
  std::array<double, 4> growth{};
  for (const LoggedCall& call : log.calls()) {
    if (call.bytes_gained != 0 && steps.holds(call))
      growth.at(steps.step_of(call) * growth.size() / steps.count) +=
          static_cast<double>(call.bytes_gained);
  }
  return growth;
}

}  // namespace graphbench::trace
