#pragma once

#include <fmt/format.h>

#include <cerrno>
#include <string>
#include <system_error>

#include "support/errors.h"

namespace graphbench {

/// Adds a hint to the system's "File too large", which does not say which limit is meant.
inline std::string write_error_text(std::error_code error) {
  return error == std::errc::file_too_large
             ? error.message() + " (past the limit on file size that ulimit -f sets)"
             : error.message();
}

/// Reports that another process could not write a temporary file for graphbench. It throws
/// UsageError, because the fault is not that of the program being measured.
[[noreturn]] inline void fail_to_write_temporary(std::string_view what, int error) {
  throw UsageError(fmt::format("cannot write {} in TMPDIR: {}", what,
                               write_error_text({error, std::generic_category()})));
}

}  // namespace graphbench
