#pragma once

#include "bench/process/supervisor.h"
#include "bench/tools/tool.h"

namespace graphbench::runner {

/// Which program stands for an external profiler.
struct ToolChoice {
  std::string program;
  std::string version;
  /// Why the tool's rows are skipped, if it was looked for and not found.
  std::string absence;
};

/// The files that may be this tool, best first: on the PATH, in a toolkit, in Nsight's folders.
std::vector<std::filesystem::path> tool_candidates(const Tool& tool,
                                                   const Environment& environment);

/// The first candidate that runs, or the `given` program unless that is empty. Throws UsageError if
/// the given one does not run.
ToolChoice choose_tool(const Tool& tool, const std::string& given, const Environment& environment,
                       const Executor& execute);

}  // namespace graphbench::runner
