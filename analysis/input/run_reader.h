#pragma once

#include <filesystem>

#include "analysis/result.h"

namespace graphbench {

/// Reads the JSON of graphbench, or of any version of any Google Benchmark program. Throws
/// UsageError with the file's name, the place and the cause.
Run read_run_file(const std::filesystem::path& path);

/// The same for text in UTF-8. Throws ContentError.
Run parse_run(std::string_view text);

}  // namespace graphbench
