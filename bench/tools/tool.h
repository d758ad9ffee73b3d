#pragma once

#include <array>
#include <filesystem>

#include "bench/process/command.h"
#include "bench/process/transcript.h"

/// The profilers that run a worker as their target.
namespace graphbench::runner {

/// One run of a worker under a tool.
struct ToolRun {
  std::filesystem::path program;
  /// The rows of one process, which agree on what they need of it.
  const std::vector<protocol::Row>& rows;
  /// The tool's private HOME and TMPDIR.
  std::filesystem::path home;
  /// The folder for the tool's output, which --keep-traces copies.
  std::filesystem::path traces;
};

/// What a tool's own output says about one worker process.
struct ToolResult {
  /// Replaces the failure that the process's own ending would give. Kind::unsupported skips every
  /// row.
  std::optional<Failure> failure;
  /// Counters to add to the samples, by row.
  std::map<std::string, Counters> counters;
  /// The tool was stopped before it had saved its records, so they prove no sample.
  bool is_trace_lost = false;
  std::string log;
  std::map<std::string, std::string> facts;
};

struct Tool {
  /// The name is also the flag that chooses the tool's program.
  std::string_view name;
  std::string_view program;
  /// The arguments that come between the program and the worker.
  std::vector<std::string> (*prepare)(const ToolRun&);
  ToolResult (*review)(const ToolRun&, const Transcript&);
  /// Whether the tool uses a lock in TMPDIR to keep two copies of itself off one GPU. A private
  /// TMPDIR would defeat that lock.
  bool needs_shared_tmpdir = false;
};

extern const Tool kNsysTool;
extern const Tool kNcuTool;
extern const Tool kSanitizerTool;
inline constexpr std::array kTools = {&kNsysTool, &kNcuTool, &kSanitizerTool};

/// Returns null if the profiler state needs no external tool.
const Tool* tool_for_state(std::string_view state);

// For the tools' own use.

/// Doubles each %, because all three tools expand % in the names of their output files.
std::string with_percent_escaped(const std::filesystem::path& path);
/// Makes the failure for a worker whose samples the tool's output does not confirm.
Failure unproven(const std::string& reason);
/// The same counter for every row.
std::map<std::string, Counters> counter_for_all(const ToolRun& run, const std::string& name,
                                                double value);

}  // namespace graphbench::runner
