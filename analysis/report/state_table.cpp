#include "analysis/report/state_table.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/estimates.h"
#include "model/replay.h"
#include "support/display.h"

namespace graphbench {
namespace {

/// Whether noise cannot explain the gap between the medians. Both series need a time.
bool lie_apart(const Series& first, const Series& second) {
  MedianInterval faster = median_interval(first.real_times());
  MedianInterval slower = median_interval(second.real_times());
  if (faster.median > slower.median) std::swap(faster, slower);
  // With fewer samples the intervals can lie apart by chance, and some rows have a second mode that
  // is twice as slow. So the gap must then be larger than that.
  constexpr std::size_t kEnoughSamples = 4;
  constexpr double kBeyondNoise = 3;
  const bool has_enough =
      std::min(first.count(Outcome::measured), second.count(Outcome::measured)) >= kEnoughSamples;
  return slower.low > faster.high && (has_enough || slower.median >= kBeyondNoise * faster.median);
}

bool has_no_value(const Series& series) {
  return series.metric.gating == Gating::none && series.metric.is_judged_by_survival();
}

}  // namespace

const Series* StateTable::Line::find(std::string_view state) const {
  const auto found = by_state.find(state);
  return found != by_state.end() ? found->second : nullptr;
}

std::optional<double> StateTable::Line::overhead(std::string_view state) const {
  const Series* profiled = find(state);
  const Series* unprofiled = find(kNoProfiler);
  if (state == kNoProfiler || profiled == nullptr || unprofiled == nullptr ||
      has_no_value(*profiled))
    return std::nullopt;
  const std::optional<double> time = profiled->median_time();
  const double base = unprofiled->median_time().value_or(0);
  return time && base > 0 ? std::optional(*time / base) : std::nullopt;
}

std::optional<double> StateTable::Line::sure_overhead(std::string_view state) const {
  const std::optional<double> multiple = overhead(state);
  return multiple > 1 && lie_apart(*find(state), *find(kNoProfiler)) ? multiple : std::nullopt;
}

std::string StateTable::Line::cell_text(std::string_view state) const {
  const Series* series = find(state);
  if (series == nullptr) return "";
  if (has_no_value(*series)) return series->count(Outcome::failed) > 0 ? "failed" : "survived";
  if (const std::optional<double> multiple = overhead(state))
    return (lie_apart(*series, *find(kNoProfiler)) ? "" : "~") + short_number(*multiple) + "x";
  const std::optional<double> time = series->median_time();
  return time ? value_text(series->metric.unit, *time) : "failed";
}

StateTable make_state_table(const Run& run, std::initializer_list<Stage> stages) {
  StateTable grid;
  std::unordered_map<std::string, std::size_t> positions;
  for (const Series& series : run.series) {
    if (std::ranges::count(stages, series.metric.stage) == 0 ||
        series.count(Outcome::skipped) == series.samples.size())
      continue;
    const std::string name = without_state(series.name);
    const std::string_view state = series.metric.profiler;
    const auto [position, is_new] = positions.try_emplace(name, grid.lines.size());
    if (is_new) grid.lines.push_back({name, &series.metric});
    grid.lines[position->second].by_state[state] = &series;
    if (std::ranges::count(grid.states, state) == 0) grid.states.push_back(state);
  }
  // The states of external tools come last, whichever line had them first.
  std::stable_partition(grid.states.begin(), grid.states.end(), [](std::string_view state) {
    return !is_nsys_state(state) && !is_survival_state(state);
  });
  return grid;
}

StateTable take_replays(StateTable& grid) {
  StateTable replays{.states = grid.states};
  std::erase_if(grid.lines, [&](const StateTable::Line& line) {
    const bool is_replay = line.metric->case_name.starts_with(kReplayFamily);
    if (is_replay) replays.lines.push_back(line);
    return is_replay;
  });
  return replays;
}

StateTable one_line_a_case(StateTable grid) {
  const auto distance = [](const StateTable::Line& line) {
    return std::abs(std::log((1 + line.metric->size()) / 101));
  };
  std::vector<StateTable::Line> kept;
  for (const StateTable::Line& line : grid.lines) {
    if (kept.empty() || kept.back().metric->case_name != line.metric->case_name) {
      kept.push_back(line);
    } else if (distance(line) < distance(kept.back())) {
      kept.back() = line;
    }
  }
  grid.lines = std::move(kept);
  return grid;
}

}  // namespace graphbench
