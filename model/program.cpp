#include "model/program.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "model/phases.h"

namespace graphbench {

int graph_number(const Series& series) {
  const auto axis = series.metric.axes.find(kGraphAxis);
  int number = 0;
  if (axis != series.metric.axes.end() && series.metric.is_of_program())
    std::from_chars(axis->second.data(), axis->second.data() + axis->second.size(), number);
  // A file that someone has edited must leave room for further numbers.
  return number < 1'000'000'000 ? number : 0;
}

Series program_row(std::string_view which, std::string_view state,
                   const std::map<std::string, std::string>& axes) {
  static const std::set<std::string_view> of_startup = {
      kTotalPhase,  kFirstRunCase, kBeforeDriverPhase, kAttachPhase,
      kCuInitPhase, kContextPhase, kModulePhase,       kExitPhase};
  // One reading of memory proves nothing, and an interval holds whatever else the program does.
  static const std::set<std::string_view> ungated = {kFirstRunCase, kDeviceBytesCase,
                                                     kHostBytesCase};
  // What happens once in a process is as noisy as a start.
  static const std::set<std::string_view> once = {kCaptureCase, kInstantiateCase, kFirstLaunchCase};

  Metric metric{.case_name = kProgramFamily + std::string(which), .axes = axes};
  if (of_startup.contains(which)) metric.stage = Stage::startup;
  if (of_startup.contains(which) || once.contains(which)) metric.threshold = 0.10;
  if (ungated.contains(which) || (which == kIntervalCase && axes.contains(kGraphAxis)))
    metric.gating = Gating::none;
  if (which == kDeviceBytesCase || which == kHostBytesCase) {
    metric.unit = Unit::bytes;
    metric.pace = Pace::memory;
  }
  Series series{.metric = metric.in_state(state)};
  rename_program_row(series, state, axes);
  return series;
}

void rename_program_row(Series& series, std::string_view state,
                        const std::map<std::string, std::string>& axes) {
  series.metric.profiler = state;
  series.metric.axes = axes;
  series.name = series.metric.case_name;
  for (const auto& [key, value] : axes) series.name += fmt::format("/{}:{}", key, value);
  series.name += fmt::format("/profiler:{}", state);
}

Fingerprints fingerprints_of(const Run& run) {
  Fingerprints found;
  for (const Series& series : run.series) {
    if (const int number = graph_number(series); number > 0 && !series.graph.fingerprint.empty())
      found.try_emplace(number, series.graph.fingerprint);
  }
  return found;
}

void renumber_graphs(Run& run, Fingerprints& known) {
  const std::map<int, int> numbers = pair_graphs(known, fingerprints_of(run));
  for (Series& series : run.series) {
    const auto number = numbers.find(graph_number(series));
    if (number == numbers.end() || number->first == number->second) continue;
    auto axes = series.metric.axes;
    axes[kGraphAxis] = std::to_string(number->second);
    rename_program_row(series, std::string(series.metric.profiler), axes);
  }
}

void move_rows_of_injected_tracer(Run& run, std::string_view from, std::string_view to) {
  if (!run.context.contains(kInjectedTracerKey)) return;
  for (Series& series : run.series) {
    if (series.metric.is_of_program() && series.metric.profiler == from)
      rename_program_row(series, to, std::map(series.metric.axes));
  }
}

void ungate_occasional_rows(Run& run) {
  std::map<std::string, std::size_t> good_runs;
  for (const Series& series : run.series) {
    if (series.metric.is_whole_program() && series.metric.gating != Gating::none)
      good_runs[series.metric.profiler] = series.count(Outcome::measured);
  }
  for (Series& series : run.series) {
    if (series.metric.is_of_program() &&
        2 * series.samples.size() < good_runs[series.metric.profiler])
      series.metric.gating = Gating::none;
  }
}

}  // namespace graphbench
