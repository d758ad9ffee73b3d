// Compute Sanitizer's memcheck.
#include <regex>

#include "analysis/text.h"
#include "bench/runner/tools/tool.h"

namespace graphbench::runner {
namespace {

constexpr const char* kSanitizerLog = "sanitizer.log";

std::vector<std::string> prepare_sanitizer(const ToolRun& run) {
  // The worker checks every call itself, and expects some to fail.
  return {"--tool",
          "memcheck",
          "--report-api-errors",
          "no",
          "--error-exitcode",
          "1",
          "--log-file",
          with_percent_escaped(run.traces / kSanitizerLog)};
}

void review_sanitizer(const ToolRun& run, Transcript& transcript) {
  const std::string log = take_log(run.traces / kSanitizerLog, transcript);
  if (log.find("Device not supported") != std::string::npos) {
    return skip_rows(transcript, run.rows, "compute-sanitizer does not support this device");
  }
  // A worker or a tool that did not get to its end has a cause of its own.
  if (transcript.find<protocol::Sample>() == nullptr ||
      transcript.find<protocol::Done>() == nullptr ||
      transcript.ending.kind == Ending::Kind::timed_out) {
    return;
  }
  std::smatch summary;
  if (!std::regex_search(log, summary, std::regex("ERROR SUMMARY: ([0-9]{1,9}) error"))) {
    return reject(transcript, "compute-sanitizer checked nothing");
  }
  const int errors = std::stoi(summary[1]);
  add_counter(transcript, "sanitizer_errors", errors);
  if (errors > 0) reject(transcript, "compute-sanitizer found " + counted(errors, "error"));
}

}  // namespace

const Tool kSanitizerTool{"sanitizer", "compute-sanitizer", prepare_sanitizer, review_sanitizer};

}  // namespace graphbench::runner
