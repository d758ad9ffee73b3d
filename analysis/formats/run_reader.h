#pragma once

#include <filesystem>

#include "model/result.h"

namespace graphbench {

/// Reads the JSON of graphbench, or of any version of any Google Benchmark program. Throws
/// UsageError with the file's name, the place and the cause.
Run read_run_file(const std::filesystem::path& path);

/// The same for text in UTF-8. Throws ContentError.
Run parse_run(std::string_view text);

/// In the order of their names. Throws UsageError if there are none.
std::vector<std::filesystem::path> json_files(const std::filesystem::path& folder);

/// One side of a comparison: a file, or the .json files of a folder pooled into one run. Each of
/// graphbench's files adds all its samples. Each of another program's adds one, its median, because
/// repetitions inside a process are not independent. Where the files disagree on a context value,
/// it lists them all. Throws UsageError.
Run read_runs(const std::filesystem::path& path);

}  // namespace graphbench
