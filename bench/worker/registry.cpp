#include "bench/worker/registry.h"

#include <fmt/format.h>

#include <algorithm>
#include <deque>

namespace graphbench::worker {
namespace {

std::deque<Case>& cases() {
  static std::deque<Case> registered;
  return registered;
}

std::string row_name(const Case& definition, const Point& point, std::string_view state) {
  std::string name = definition.name;
  for (const auto& [key, value] : point) name += fmt::format("/{}:{}", key, value);
  return fmt::format("{}/profiler:{}", name, state);
}

protocol::Row make_row(const Case& definition, const Point& point, const StateInfo& state) {
  const bool is_scenario = static_cast<bool>(definition.scenario);
  const bool is_lifecycle = std::ranges::count(definition.lifecycle, point) > 0;
  protocol::Row row{
      .name = row_name(definition, point, state.name),
      .state = std::string(state.name),
      // The lifecycle suite is about CUPTI, whichever of its states a case has.
      .default_state = state.is_default || (is_lifecycle && is_cupti_state(state.name)),
      .suites = {is_lifecycle ? "lifecycle" : "full"},
      .isolation = is_scenario || state.isolates_cases ? protocol::Isolation::own_process
                                                       : definition.isolation,
      .phase = definition.phase,
      .captures_range = is_scenario};
  if (std::ranges::count(definition.standard, point) > 0) row.suites.emplace_back("standard");
  if (definition.arrange) definition.arrange(point, row);
  return row;
}

bool has_meaning(const Case& definition, State state) {
  if (state == State::external) state = State::none;
  return definition.states.empty() || std::ranges::count(definition.states, state) > 0;
}

}  // namespace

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

std::vector<State> all_states_but(const std::vector<State>& left_out) {
  std::vector<State> states;
  for (const StateInfo& info : kStates) {
    if (std::ranges::count(left_out, info.state) == 0) states.push_back(info.state);
  }
  return states;
}

Registration::Registration(Case definition) {
  cases().push_back(std::move(definition));
}

std::vector<Entry> list_entries() {
  std::vector<Entry> entries;
  for (const Case& definition : cases()) {
    for (const Point& point : definition.standard + definition.full + definition.lifecycle) {
      for (const StateInfo& info : kStates) {
        if (!has_meaning(definition, info.state)) continue;
        entries.push_back({make_row(definition, point, info), &definition, point});
      }
    }
  }
  std::stable_partition(entries.begin(), entries.end(),
                        [](const Entry& each) { return !each.row.phase.empty(); });
  return entries;
}

}  // namespace graphbench::worker
