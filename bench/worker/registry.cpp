#include "bench/worker/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>
#include <utility>

namespace graphbench::worker {
namespace {

std::deque<Case>& cases() {
  static std::deque<Case> registered;
  return registered;
}

ReplayRegistration::Source replay_source = nullptr;

std::string row_name(const Case& definition, const Point& point, std::string_view state) {
  std::string name = definition.name;
  for (const auto& [key, value] : point) name += fmt::format("/{}:{}", key, value);
  return fmt::format("{}/profiler:{}", name, state);
}

Metric row_metric(const Case& definition, const Point& point, bool is_lifecycle) {
  Metric metric = definition.metric;
  if (metric.case_name.empty()) metric.case_name = definition.name;
  metric.axes.insert(point.begin(), point.end());
  if (is_lifecycle) {
    metric.stage = Stage::lifecycle;
    metric.gating = Gating::stalls;
  }
  return metric;
}

/// The driver keeps memory from each graph, and what it keeps of a huge one makes later
/// instantiations up to a fifth slower. So the standard rows share a process with the same rows in
/// every suite, and huge graphs get a separate process.
std::string group_in_full_suite(const Case& definition, const Metric& metric) {
  constexpr double kHugeNodes = 10000;
  const bool is_huge = metric.size_axis() == "nodes" && metric.size() >= kHugeNodes;
  return is_huge ? "huge" : definition.full_group;
}

/// A large instantiation is slowed by what any earlier case has left on the heap, so it runs alone.
/// To save time, the standard rows of a profiler's state share one process.
std::string group_of_large_instantiation(const protocol::Row& row, bool is_standard) {
  return is_standard && row.state != kNoProfiler ? "large-instantiations" : row.name;
}

protocol::Row make_row(const Case& definition, const Point& point, ProfilerState state) {
  constexpr std::array kDefaultStates = {kNoProfiler, kExternalProfiler, kCuptiKernel,
                                         kCuptiStopped, kCuptiFinalized};
  const bool spoils_next_case = state == kCuptiLate || is_survival_state(state);
  const bool is_scenario = static_cast<bool>(definition.scenario);
  const bool is_lifecycle = std::ranges::count(definition.lifecycle, point) > 0;
  protocol::Row row{.name = row_name(definition, point, state),
                    .state = std::string(state),
                    // The lifecycle suite is about CUPTI, so all of a case's CUPTI states run by
                    // default.
                    .default_state = std::ranges::count(kDefaultStates, state) > 0 ||
                                     (is_lifecycle && is_cupti_state(state)),
                    .suites = {is_lifecycle ? "lifecycle" : "full"},
                    .isolation = is_scenario || spoils_next_case ? protocol::Isolation::own_process
                                                                 : definition.isolation,
                    .phase = definition.phase,
                    .captures_range = is_scenario,
                    .metric = row_metric(definition, point, is_lifecycle).in_state(state)};
  const bool is_standard = std::ranges::count(definition.standard, point) > 0;
  if (is_standard) row.suites.emplace_back("standard");
  if (definition.arrange) definition.arrange(point, row);
  const bool is_ordinary = row.isolation == protocol::Isolation::shared && row.group.empty();
  // Only ordinary rows with no profiler take turns. A profiler's threads, or those that a special
  // group's cases leave behind, would run during the partner's turn.
  row.takes_turns = definition.takes_turns && state == kNoProfiler && is_ordinary;
  if (is_ordinary && !is_standard) row.group = group_in_full_suite(definition, row.metric);
  if (definition.times_instantiation && row.metric.is_large())
    row.group = group_of_large_instantiation(row, is_standard);
  return row;
}

bool has_meaning(const Case& definition, ProfilerState state) {
  if (state == kExternalProfiler) state = kNoProfiler;
  return definition.states.empty() || std::ranges::count(definition.states, state) > 0;
}

}  // namespace

bool Entry::needs_second_context() const {
  return !definition->times_instantiation || !row.metric.is_large() ||
         std::ranges::count(definition->standard, point) == 0;
}

Grid grid(const std::vector<Axis>& axes, Grid points) {
  for (const Axis& axis : axes) {
    Grid extended;
    for (const Point& point : points) {
      for (const AxisValue& value : axis.values) {
        extended.push_back(point);
        extended.back().emplace_back(axis.key, value.text);
      }
    }
    points = std::move(extended);
  }
  return points;
}

Grid operator+(Grid first, const Grid& second) {
  for (const Point& point : second) {
    if (std::ranges::count(first, point) == 0) first.push_back(point);
  }
  return first;
}

std::vector<ProfilerState> all_states_but(const std::vector<ProfilerState>& left_out) {
  std::vector<ProfilerState> states;
  for (const ProfilerState state : kProfilerStates) {
    if (std::ranges::count(left_out, state) == 0) states.push_back(state);
  }
  return states;
}

Registration::Registration(Case definition) {
  cases().push_back(std::move(definition));
}

ReplayRegistration::ReplayRegistration(Source source) {
  replay_source = source;
}

std::vector<Entry> list_entries(const protocol::ReplayChoice& replay,
                                const std::vector<ProfilerState>& states) {
  if (const auto source = std::exchange(replay_source, nullptr)) {
    if (!replay.files.empty()) cases().clear();
    std::ranges::move(source(replay), std::back_inserter(cases()));
  }
  std::vector<Entry> entries;
  for (const Case& definition : cases()) {
    for (const Point& point : definition.standard + definition.full + definition.lifecycle) {
      for (const ProfilerState state : states) {
        if (!has_meaning(definition, state)) continue;
        entries.push_back({make_row(definition, point, state), &definition, point});
      }
    }
  }
  std::stable_partition(entries.begin(), entries.end(),
                        [](const Entry& each) { return !each.row.phase.empty(); });
  return entries;
}

}  // namespace graphbench::worker
