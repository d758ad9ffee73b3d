#pragma once

#include "bench/runner/setup.h"
#include "bench/runner/tools/tool.h"

namespace graphbench::runner {

bool is_program(const std::filesystem::path& path);

/// The folders of PATH.
std::vector<std::filesystem::path> search_path(const Environment& environment);

/// The files that may be this tool, best first: on the PATH, in a toolkit, in Nsight's folders.
std::vector<std::filesystem::path> tool_candidates(const Tool& tool,
                                                   const Environment& environment);

/// Settles which program each of the rows' tools is. One that is absent is noted as such, unless
/// its state is among the `named` or its flag was given: then this throws UsageError, as it does
/// for a named CUPTI state with no CUPTI.
Setup with_profilers(Setup setup, const std::vector<protocol::Row>& rows,
                     const std::vector<std::string>& named, const Executor& execute);

}  // namespace graphbench::runner
