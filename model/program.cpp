#include "model/program.h"

#include <fmt/format.h>

#include <charconv>
#include <set>

#include "model/phases.h"
#include "support/strings.h"

namespace graphbench {
namespace {

constexpr double kThresholdOfStart = 0.10;

}  // namespace

int graph_number(const Series& series) {
  const auto axis = series.metric.axes.find(kGraphAxis);
  int number = 0;
  if (axis != series.metric.axes.end() && series.metric.is_of_program())
    std::from_chars(axis->second.data(), axis->second.data() + axis->second.size(), number);
  // An edited file may have a huge number, and counting on from it must not overflow.
  return number < 1'000'000'000 ? number : 0;
}

const CountedInfo* counted_by(const Metric& metric) {
  const auto found =
      std::ranges::find(kCounts, value_in(metric.axes, kCountedAxis), &CountedInfo::key);
  return metric.is_program_case(kCountCase) && found != kCounts.end() ? &*found : nullptr;
}

bool is_felt_by_user(const Metric& metric) {
  return (metric.is_program_case(kStepCase) && !metric.axes.contains(kGraphAxis)) ||
         metric.is_program_case(kSteadyCase) || metric.is_program_case(kReadyCase) ||
         metric.is_program_case(kClientCase);
}

bool is_once_a_build(const Metric& metric) {
  return metric.is_program_case(kCaptureCase) || metric.is_program_case(kInstantiateCase) ||
         metric.is_program_case(kFirstLaunchCase);
}

bool is_small_part(const Metric& metric) {
  return metric.is_of_program() && metric.threshold > kThresholdOfStart;
}

double threshold_by_share(const Series& series) {
  constexpr double kLeastLossOfWhole = 0.02;
  const double share = series.median_counter(kShareCounter).value_or(0);
  if (!series.metric.is_of_program() || share <= 0) return series.metric.threshold;
  return std::max(series.metric.threshold, kLeastLossOfWhole / share);
}

std::string end_of_start(const Run& run) {
  if (std::string pattern = run.fact(kReadyKey); !pattern.empty()) return pattern;
  return run.fact(kClientKey).empty() ? "step" : "port";
}

Series program_row(std::string_view which, std::string_view state,
                   const std::map<std::string, std::string>& axes) {
  static const std::set<std::string_view> of_startup = {
      kTotalPhase,   kFirstRunCase, kBeforeDriverPhase, kAttachPhase, kCuInitPhase,
      kContextPhase, kModulePhase,  kExitPhase,         kReadyCase};

  Series series{.metric = {.profiler = std::string(state),
                           .case_name = kProgramFamily + std::string(which),
                           .axes = axes}};
  Metric& metric = series.metric;
  // A slowdown of exactly the threshold is caught only half of the time, so the threshold is below
  // the 5% that must be caught.
  if (is_felt_by_user(metric)) metric.threshold = 0.03;
  if (of_startup.contains(which)) metric.stage = Stage::startup;
  // What happens once in a process is as noisy as a start.
  if (of_startup.contains(which) || is_once_a_build(metric)) metric.threshold = kThresholdOfStart;
  // The interval between launches includes whatever else the program does, so it is not gated.
  if (which == kFirstRunCase || (which == kIntervalCase && axes.contains(kGraphAxis)))
    metric.gating = Gating::none;
  if (which == kDeviceBytesCase || which == kHostBytesCase || which == kGrowthCase) {
    metric.unit = Unit::bytes;
    metric.pace = Pace::memory;
    metric.threshold = 0.5;
    // One graph's memory is not gated. Graphs share pools, so which graph is charged depends on
    // their order.
    const bool is_of_one_graph = which != kGrowthCase && value_in(axes, kGraphAxis) != kAllGraphs;
    metric.gating = is_of_one_graph ? Gating::none : Gating::amount;
  }
  if (const CountedInfo* counted = counted_by(metric)) {
    metric.unit = Unit::count;
    metric.threshold = 0;
    metric.gating = counted->is_gated ? Gating::amount : Gating::none;
  }
  metric = metric.in_state(state);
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

void upgrade_program_rows(Run& run) {
  for (Series& series : run.series) {
    Metric& metric = series.metric;
    // Older releases gated no memory rows.
    for (const char* which : {kDeviceBytesCase, kHostBytesCase}) {
      if (metric.is_program_case(which) && metric.gating == Gating::none)
        metric = program_row(which, metric.profiler, metric.axes).metric;
    }
    if (!metric.is_program_case(kRangeCase)) continue;
    // Older releases stored a range's median as its value. The value is now the mean.
    for (Sample& sample : series.samples) {
      if (sample.iterations > 0 && sample.counters.contains(kSumCounter) &&
          sample.counters.emplace(kMedianCounter, sample.real_ns / kMicrosecond).second)
        sample.real_ns =
            sample.counters.at(kSumCounter) * kMicrosecond / static_cast<double>(sample.iterations);
    }
  }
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
    if (series.metric.is_of_program() && !series.is_of_first_run() &&
        2 * series.samples.size() < good_runs[series.metric.profiler])
      series.metric.gating = Gating::none;
  }
}

}  // namespace graphbench
