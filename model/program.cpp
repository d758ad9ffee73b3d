#include "model/program.h"

#include <fmt/format.h>

#include <set>

#include "model/phases.h"

namespace graphbench {

Series program_row(std::string_view which, std::string_view state,
                   const std::map<std::string, std::string>& axes) {
  static const std::set<std::string_view> of_startup = {
      kTotalPhase,  kFirstRunCase, kBeforeDriverPhase, kAttachPhase,
      kCuInitPhase, kContextPhase, kModulePhase,       kExitPhase};
  // One reading of memory proves nothing, and a step holds whatever the program waits for.
  static const std::set<std::string_view> ungated = {kFirstRunCase, kStepCase, kDeviceBytesCase,
                                                     kHostBytesCase};
  // What happens once in a process is as noisy as a start.
  static const std::set<std::string_view> once = {kCaptureCase, kInstantiateCase, kFirstLaunchCase};

  Metric metric{.case_name = kProgramFamily + std::string(which), .axes = axes};
  if (of_startup.contains(which)) metric.stage = Stage::startup;
  if (of_startup.contains(which) || once.contains(which)) metric.threshold = 0.10;
  if (ungated.contains(which)) metric.gating = Gating::none;
  if (which == kDeviceBytesCase || which == kHostBytesCase) {
    metric.unit = Unit::bytes;
    metric.pace = Pace::memory;
  }
  std::string name = metric.case_name;
  for (const auto& [key, value] : axes) name += fmt::format("/{}:{}", key, value);
  return {.name = fmt::format("{}/profiler:{}", name, state), .metric = metric.in_state(state)};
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
