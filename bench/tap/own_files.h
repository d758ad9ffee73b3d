#pragma once

#include <string>

#include "support/posix.h"

/// The tap's files must never kill the program, and the runner must learn of one that failed.
namespace graphbench::tap {

/// Throws std::system_error if a file of this size is past the process's limit. The kernel would
/// answer with SIGXFSZ.
void check_file_size(std::size_t size);

/// Tells the runner, which then ends the run. It only renames a file, so it needs no free space and
/// no descriptor.
void report_file_error(const std::string& folder, const std::error_code& error);

}  // namespace graphbench::tap
