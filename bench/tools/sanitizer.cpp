// Compute Sanitizer's memcheck.

#include "bench/tools/tool.h"
#include "support/pattern.h"
#include "support/strings.h"

namespace graphbench::runner {
namespace {

constexpr const char* kSanitizerLog = "sanitizer.log";

std::vector<std::string> prepare_sanitizer(const ToolRun& run) {
  return {"--tool", "memcheck",
          // The worker checks every call itself, and expects some to fail.
          "--report-api-errors", "no",
          // By default the tool gives up on a target that takes 10 s to reach CUDA. Our own
          // --timeout bounds that wait instead.
          "--launch-timeout", "0", "--error-exitcode", "1", "--log-file",
          with_percent_escaped(run.traces / kSanitizerLog)};
}

ToolResult review_sanitizer(const ToolRun& run, const Transcript& transcript) {
  ToolResult result{.log = read_system_file(run.traces / kSanitizerLog).value_or("")};
  if (result.log.find("Device not supported") != std::string::npos)
    return {Failure{Failure::Kind::unsupported, "compute-sanitizer does not support this device"}};
  // If the worker or the tool did not finish, that is the failure, and the log is not judged.
  const Pattern::Match summary = Pattern("ERROR SUMMARY: ([0-9]{1,9}) error").find(result.log);
  const bool has_finished = transcript.sends_events
                                ? transcript.find<protocol::Measured>() != nullptr &&
                                      transcript.find<protocol::Done>() != nullptr
                                : !transcript.ending || !summary.empty();
  if (!has_finished || transcript.ended_by(Failure::Kind::timeout)) return result;
  if (summary.empty())
    return {.failure = unproven("compute-sanitizer checked nothing"), .log = result.log};
  const int errors = std::stoi(std::string(summary[1]));
  result.counters = counter_for_all(run, "sanitizer_errors", errors);
  if (errors > 0) result.failure = unproven("compute-sanitizer found " + counted(errors, "error"));
  return result;
}

}  // namespace

const Tool kSanitizerTool{"sanitizer", "compute-sanitizer", prepare_sanitizer, review_sanitizer};

}  // namespace graphbench::runner
