#include <fmt/format.h>

#include "analysis/report/run_text.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench {

std::string reproducing_command(const Run& run, const Series& series) {
  const std::string pattern = literal_pattern(series.name);
  const std::string setup = run.fact(kSetupKey);
  return fmt::format("graphbench --suite=lifecycle --profilers={} --benchmark_filter={}{}{}",
                     shell_quoted(series.metric.profiler), shell_quoted("^" + pattern + "$"),
                     setup.empty() ? "" : " ", setup);
}

std::string known_workaround(const Metric& metric) {
  const std::string_view state = metric.profiler;
  const std::string_view which = metric.case_name;
  if (which == "Lifecycle/EventFlood" && value_in(metric.axes, "buffers") == "per-thread") {
    return is_nsys_state(state)
               ? "put CuptiUsePerThreadBuffer=false in the file that nsys -z names"
               : "set CUPTI_ACTIVITY_ATTR_PER_THREAD_ACTIVITY_BUFFER to 0 before tracing begins";
  }
  if (which == "Lifecycle/LateAttach" && is_nsys_state(state)) {
    return "profile from the start of the process, with no capture range";
  }
  if (which == "Lifecycle/InvalidatedCapture")
    return "make no call that synchronizes while a conditional node's body is being captured";
  if (which == "Lifecycle/DisabledMemset")
    return "clear the memory with a kernel, which can be disabled safely";
  if (which == "Lifecycle/QueuedConditional" && state == kSanitizer) {
    return "under the sanitizer, synchronize after each launch of a conditional graph";
  }
  const bool finalizes =
      which == "Lifecycle/LateAttach" || which == "Lifecycle/ConditionalAfterProfile";
  if (!finalizes || !is_cupti_state(state)) return "";
  return "use the CUPTI of CUDA 12.4 Update 1 or later, or never call cuptiFinalize (in PyTorch, "
         "TEARDOWN_CUPTI=0), which leaves graph launches slow";
}

}  // namespace graphbench
