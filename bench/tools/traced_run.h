#pragma once

#include "bench/tools/tool.h"
#include "support/temporary_folder.h"

namespace graphbench::runner {

/// One job's run under a tool. Its files go with this object. With a worker the tool gets a private
/// HOME and TMPDIR, and a user's program keeps its own.
class TracedRun {
 public:
  TracedRun(const Tool& tool, const std::string& program, const std::vector<protocol::Row>& rows);

  /// Makes the worker's command the target of the tool.
  void wrap(Command& command) const;
  /// Throws UsageError if a run that went wrong had no room for its trace. A tool that lacks room
  /// fails in ways that look like a failure of its target.
  void check_room(const Transcript& transcript) const;
  /// Throws as check_room() does.
  [[nodiscard]] ToolResult review(const Transcript& transcript) const;
  /// Copies the traces to a new folder, named for the row, or for the state if there are several
  /// rows. Returns warnings about the traces, and throws UsageError if it cannot copy them.
  [[nodiscard]] std::vector<std::string> keep_traces(
      const std::filesystem::path& destination) const;

 private:
  const Tool& tool_;
  TemporaryFolder home_{"graphbench"};
  ToolRun run_;
};

/// Makes the folder for kept traces. Throws UsageError if it cannot be written.
void prepare_trace_folder(const std::filesystem::path& folder);

/// Makes the first DESTINATION/NAME.N that is not there. Throws UsageError.
std::filesystem::path new_trace_folder(const std::filesystem::path& destination,
                                       const std::string& name);

}  // namespace graphbench::runner
