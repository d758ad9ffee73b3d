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

bool has_meaning(const Case& definition, State state) {
  return definition.states.empty() ||
         std::ranges::find(definition.states, state) != definition.states.end();
}

}  // namespace

Grid grid(const std::vector<Axis>& axes) {
  Grid points = {Point{}};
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

Registration::Registration(Case definition) {
  cases().push_back(std::move(definition));
}

std::vector<Entry> list_entries() {
  std::vector<Entry> entries;
  for (const Case& definition : cases()) {
    for (const Point& point : definition.standard) {
      for (const StateInfo& info : kStates) {
        if (!has_meaning(definition, info.state)) continue;
        const protocol::Row row{.name = row_name(definition, point, info.name),
                                .state = std::string(info.name),
                                .suites = {"standard", "full"},
                                .isolation = definition.isolation,
                                .phase = definition.phase};
        entries.push_back({row, &definition, point});
      }
    }
  }
  std::ranges::stable_partition(entries, [](const Entry& each) { return !each.row.phase.empty(); });
  return entries;
}

}  // namespace graphbench::worker
