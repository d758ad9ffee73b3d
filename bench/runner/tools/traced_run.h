#pragma once

#include "bench/runner/setup.h"
#include "bench/runner/tools/tool.h"

namespace graphbench::runner {

/// Runs a worker's command under the tool, which gets a private HOME and TMPDIR, and reviews each
/// transcript. No file stays, unless the set-up keeps traces. If the tool is absent, the rows are
/// skipped.
std::vector<Transcript> run_under(
    const Tool& tool, const Setup& setup, const std::vector<protocol::Row>& rows, Command command,
    const std::function<std::vector<Transcript>(const Command&)>& execute);

/// Makes the folder for kept traces. Throws UsageError if it cannot be written.
void prepare_trace_folder(const std::filesystem::path& folder);

}  // namespace graphbench::runner
