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
  /// What the tool writes here can be kept.
  std::filesystem::path traces;
};

/// What a tool's own output says about one worker process.
struct ToolResult {
  /// Stands in place of the way in which the process ended. Kind::unsupported skips every row.
  std::optional<Failure> failure;
  /// To add to the samples, by row.
  std::map<std::string, Counters> counters;
  /// The tool was stopped before it had saved its records, so they prove no sample.
  bool is_trace_lost = false;
  std::string log;
  std::map<std::string, std::string> facts;
};

struct Tool {
  /// Also its flag.
  std::string_view name;
  std::string_view program;
  /// The arguments that come between the program and the worker.
  std::vector<std::string> (*prepare)(const ToolRun&);
  ToolResult (*review)(const ToolRun&, const Transcript&);
  /// It keeps its copies off one GPU with a lock in TMPDIR, which a private one would defeat.
  bool needs_shared_tmpdir = false;
};

extern const Tool kNsysTool;
extern const Tool kNcuTool;
extern const Tool kSanitizerTool;
inline constexpr std::array kTools = {&kNsysTool, &kNcuTool, &kSanitizerTool};

/// Null for a state that needs none.
const Tool* tool_for_state(std::string_view state);

// For the tools' own use.

/// All three expand % in the names of their output files.
std::string with_percent_escaped(const std::filesystem::path& path);
/// For a worker whose samples the tool's output does not bear out.
Failure unproven(const std::string& reason);
/// The same counter for every row.
std::map<std::string, Counters> counter_for_all(const ToolRun& run, const std::string& name,
                                                double value);

}  // namespace graphbench::runner
