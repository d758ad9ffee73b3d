// Nsight Compute.
#include <algorithm>

#include "analysis/text.h"
#include "bench/runner/tools/tool.h"

namespace graphbench::runner {
namespace {

constexpr const char* kNcuLog = "ncu.log";

std::vector<std::string> prepare_ncu(const ToolRun& run) {
  // By default ncu locks the clocks of a GPU that others may be using. The worker opens the range
  // when its graph is ready, and a few launches suffice, since each takes tens of milliseconds.
  return {"--config-file",
          "off",
          "--clock-control",
          "none",
          "--cache-control",
          "none",
          "--graph-profiling",
          "graph",
          "--metrics",
          "gpu__time_duration.sum",
          "--profile-from-start",
          "off",
          "--launch-count",
          "10",
          "--nvtx",
          "--log-file",
          with_percent_escaped(run.traces / kNcuLog),
          "--export",
          with_percent_escaped(run.traces / "profile")};
}

void review_ncu(const ToolRun& run, Transcript& transcript) {
  const std::string log = take_log(run.traces / kNcuLog, transcript);
  const auto says = [&](const char* text) {
    return (transcript.output_tail + log).find(text) != std::string::npos;
  };
  if (says("ERR_NVGPUCTRPERM")) {
    return skip_rows(transcript, run.rows,
                     "this user may not read the GPU's performance counters, which ncu needs "
                     "(ERR_NVGPUCTRPERM)");
  }
  if (transcript.events.empty() && says("failed to connect to the CUDA driver")) {
    transcript.events.emplace_back(
        protocol::Failure{protocol::Cause::no_driver, "ncu cannot connect to it"});
  }
  // A log that a time-out cut short proves nothing, and the hang is the failure.
  if (transcript.find<protocol::Sample>() == nullptr ||
      transcript.ending.kind == Ending::Kind::timed_out)
    return;

  // Such as: ==PROF== Profiling "graph" - 0: 0%....50%....100% - 1 pass
  const auto profiled = std::ranges::count_if(split(log, '\n'), [](const std::string& line) {
    return line.starts_with("==PROF== Profiling") && line.find(" pass") != std::string::npos;
  });
  add_counter(transcript, "profiled_launches", static_cast<double>(profiled));
  if (profiled == 0) reject(transcript, "ncu profiled no launch");
}

}  // namespace

const Tool kNcuTool{"ncu", "ncu", prepare_ncu, review_ncu};

}  // namespace graphbench::runner
