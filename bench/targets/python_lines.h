#pragma once

#include <cstdint>
#include <string_view>

namespace graphbench::runner {

/// The line of an instruction, from the table of lines that CPython 3.`minor_version` keeps with a
/// function. `offset` is in bytes. An instruction with no line gets that of the one before it.
std::int64_t python_line(int minor_version, std::string_view table, std::int64_t first_line,
                         std::int64_t offset);

}  // namespace graphbench::runner
