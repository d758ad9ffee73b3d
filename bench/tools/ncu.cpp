// Nsight Compute.
#include <algorithm>

#include "bench/tools/tool.h"
#include "support/strings.h"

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

ToolResult review_ncu(const ToolRun& run, const Transcript& transcript) {
  ToolResult result{.log = read_system_file(run.traces / kNcuLog).value_or("")};
  const auto says = [&](const char* text) {
    return (transcript.output_tail + result.log).find(text) != std::string::npos;
  };
  if (says("ERR_NVGPUCTRPERM")) {
    return {Failure{Failure::Kind::unsupported,
                    "this user may not read the GPU's performance counters, which ncu needs "
                    "(ERR_NVGPUCTRPERM)"}};
  }
  if (says("driver resource was unavailable")) {
    return {
        Failure{Failure::Kind::unsupported,
                "another tool, such as DCGM, has the GPU's performance counters, which ncu needs"}};
  }
  if (says("InterprocessLockFailed") || says(" lock file")) {
    return {Failure{Failure::Kind::unsupported,
                    "ncu cannot take its lock under TMPDIR, which another user may own"}};
  }
  if (transcript.events.empty() && says("failed to connect to the CUDA driver"))
    result.failure =
        Failure{Failure::Kind::no_driver, "ncu cannot connect to it"}.in_phase(kProcessPhase);
  // A worker that failed or hung has a cause of its own, and leaves the log unfinished.
  if (transcript.find<protocol::Measured>() == nullptr || transcript.find<Failure>() != nullptr ||
      transcript.ended_by(Failure::Kind::timeout))
    return result;

  // Such as: ==PROF== Profiling "graph" - 0: 0%....50%....100% - 1 pass
  const auto profiled = std::ranges::count_if(split(result.log, '\n'), [](const std::string& line) {
    return line.starts_with("==PROF== Profiling") && line.find(" pass") != std::string::npos;
  });
  result.counters = counter_for_all(run, "profiled_launches", static_cast<double>(profiled));
  if (profiled == 0) result.failure = unproven("ncu profiled no launch");
  return result;
}

}  // namespace

const Tool kNcuTool{"ncu", "ncu", prepare_ncu, review_ncu, true};

}  // namespace graphbench::runner
