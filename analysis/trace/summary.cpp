#include "analysis/trace/summary.h"

#include <algorithm>
#include <cstdlib>
#include <set>

#include "support/strings.h"

namespace graphbench::trace {

void GraphSummary::add(const GraphSummary& later) {
  for (const auto part :
       {&GraphSummary::capture, &GraphSummary::instantiate, &GraphSummary::repeated_instantiation,
        &GraphSummary::first_launch, &GraphSummary::launch_call, &GraphSummary::update,
        &GraphSummary::updates_of_a_launch, &GraphSummary::device_time, &GraphSummary::interval})
    (this->*part).add(later.*part);
  launches += later.launches;
  failed_updates += later.failed_updates;
  has_memory |= later.has_memory;
  device_bytes += later.device_bytes;
  host_bytes += later.host_bytes;
  for (const auto part :
       {&GraphSummary::calls_before_profiler, &GraphSummary::calls_after_profiler}) {
    std::vector<double>& calls = this->*part;
    calls.insert(calls.end(), (later.*part).begin(), (later.*part).end());
    if (calls.size() > kLatestCalls) calls.erase(calls.begin(), calls.end() - kLatestCalls);
  }
}

std::uint64_t ProcessSummary::count_in(const std::string& note) const {
  return std::strtoull(value_in(notes, note).c_str(), nullptr, 10);
}

const TraceEvent* ProcessSummary::find_in_flight(bool (*is_wanted)(Call)) const {
  const auto found = std::ranges::find_if(
      in_flight, [&](const CallInFlight& each) { return is_wanted(each.event.phase()); });
  return found != in_flight.end() ? &found->event : nullptr;
}

std::vector<Rank> find_ranks(const std::vector<ProcessSummary>& processes) {
  const bool any_has_context = std::ranges::any_of(processes, &Progress::has_context);
  std::vector<Rank> ranks;
  std::set<int> given;
  for (const ProcessSummary& process : processes) {
    if (any_has_context ? !process.has_context() : process.driver_entered.wall == 0) continue;
    ranks.push_back({process.rank, &process});
    if (process.rank >= 0) given.insert(process.rank);
  }
  if (given.size() == ranks.size()) {
    std::ranges::sort(ranks, {}, &Rank::number);
    return ranks;
  }
  // Ranks are numbered by pid, because processes start in the same order in each run, but reach the
  // driver in any order.
  std::ranges::sort(ranks, {}, [](const Rank& rank) {
    return std::pair(rank.process->pid, rank.process->driver_entered.wall);
  });
  for (int number = 0; Rank & rank : ranks) rank.number = number++;
  return ranks;
}

}  // namespace graphbench::trace
