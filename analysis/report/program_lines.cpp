#include "analysis/report/program_lines.h"

#include <algorithm>

#include "model/phases.h"
#include "model/program.h"
#include "support/clock.h"

namespace graphbench {

ProgramLines::ProgramLines(const Run& run)
    : table_(make_state_table(run, {Stage::startup, Stage::steady})) {
  for (const StateTable::Line& each : table_.lines) by_name_[each.name] = &each;
  const StateTable::Line* total = line(kTotalPhase, {});
  if (total != nullptr && total->find(kNoProfiler) == nullptr)
    base_state_ = total->by_state.begin()->first;
}

const StateTable::Line* ProgramLines::line(std::string_view which, const Axes& axes) const {
  const auto found = by_name_.find(without_state(program_row(which, kNoProfiler, axes).name));
  return found != by_name_.end() ? found->second : nullptr;
}

const Series* ProgramLines::series(std::string_view which, const Axes& axes) const {
  const StateTable::Line* found = line(which, axes);
  if (found == nullptr) return nullptr;
  const Series* in_state =
      found->find(found->metric->unit == Unit::bytes ? kNoProfiler : base_state_);
  return in_state != nullptr && in_state->median_time() ? in_state : nullptr;
}

std::vector<std::string> ProgramLines::by_time_spent(const std::string& axis) const {
  std::map<std::string, double> spent;
  for (const StateTable::Line& each : table_.lines) {
    const Metric& metric = *each.metric;
    const Series* base = each.find(base_state_);
    const bool is_of_a_rank = axis != kRankAxis && metric.axes.contains(kRankAxis);
    if (!metric.axes.contains(axis) || is_of_a_rank || base == nullptr) continue;
    spent[metric.axes.at(axis)] += time_spent(*base);
  }
  if (axis == kGraphAxis) spent.erase(kAllGraphs);
  std::vector<std::string> values;
  values.reserve(spent.size());
  for (const auto& [value, time] : spent) values.push_back(value);
  std::ranges::stable_sort(values, {}, [&](const std::string& value) { return -spent.at(value); });
  return values;
}

double time_spent(const Series& series) {
  const double typical = series.median_time().value_or(0);
  if (series.metric.unit != Unit::time || series.metric.is_program_case(kStepCase)) return 0;
  // Only a few launches are timed on the device, so their median is multiplied by all launches.
  if (series.metric.is_program_case(kDeviceTimeCase))
    return typical * series.median_counter(kLaunchesCounter).value_or(0);
  return std::max(typical, series.median_counter(kSumCounter).value_or(0) * kMicrosecond);
}

}  // namespace graphbench
