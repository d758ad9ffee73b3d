// The rows that are known to fail, or to show a fault, on some versions.
#include "analysis/report/run_text.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// Describes the known fault that the row shows or tests for. Returns an empty text if there is
/// none.
std::string known_fault(const Series& series) {
  const Metric& metric = series.metric;
  const std::string_view which = metric.case_name;
  const bool has_failed = series.count(Outcome::failed) > 0;
  const bool crashes = which == "Lifecycle/InvalidatedCapture";
  if ((crashes || which == "Lifecycle/DisabledMemset") && (has_failed || series.median_time())) {
    return fmt::format(
        "known to {} drivers 580.178.04, 590.48.01 and 595.45.04, {}",
        crashes ? "crash" : "fail on",
        has_failed ? "so this need not be a fault of the machine" : "and passes here");
  }
  if (which == "Graph/LeftBytes" && value_in(metric.axes, "allocation") == "auto-free" &&
      series.median_time() > 0)
    return fmt::format(
        "known on driver 580: each graph leaves {}, which the program must free itself",
        bytes_text(*series.median_time()));
  if (!has_failed) return "";
  if (which == "Lifecycle/ConditionalAfterProfile" && metric.profiler != kNoProfiler)
    return "reported to crash driver 550";
  if (which == "Lifecycle/LateAttach" && is_cupti_state(metric.profiler))
    return "known to fail with CUPTI 12.2";
  if (which == "Lifecycle/QueuedConditional" && metric.profiler == kSanitizer)
    return "known to fail under compute-sanitizer 2025.3.1 on driver 580";
  constexpr double kLeastFaultingNodes = 2500;
  if (metric.profiler == kNsysNode && metric.size() >= kLeastFaultingNodes)
    return "known on driver 580: with its nodes traced, so large a graph can fault after an update";
  return "";
}

}  // namespace

std::vector<std::string> known_failures(const Run& run) {
  std::vector<std::string> lines;
  for (const Series& series : run.series) {
    if (const std::string fault = known_fault(series); !fault.empty())
      lines.push_back(printable(series.name) + ": " + fault);
  }
  return lines;
}

}  // namespace graphbench
