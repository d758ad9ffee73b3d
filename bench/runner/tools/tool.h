#pragma once

#include <array>
#include <filesystem>

#include "bench/runner/command.h"
#include "bench/runner/transcript.h"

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

struct Tool {
  /// Also its flag.
  std::string_view name;
  std::string_view program;
  /// The arguments that come between the program and the worker.
  std::vector<std::string> (*prepare)(const ToolRun&);
  /// Amends the transcript by what the tool wrote: record counts, findings, or a lack of either.
  void (*review)(const ToolRun&, Transcript&);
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
/// The tool's log, which also joins the transcript's output if the run went wrong.
std::string take_log(const std::filesystem::path& path, Transcript& transcript);
/// Adds to every sample.
void add_counter(Transcript& transcript, const std::string& name, double value);
/// Fails every row of a worker that had ended well.
void reject(Transcript& transcript, const std::string& reason);
/// Turns the transcript into that of a worker which skipped these rows.
void skip_rows(Transcript& transcript, const std::vector<protocol::Row>& rows,
               const std::string& reason);

}  // namespace graphbench::runner
