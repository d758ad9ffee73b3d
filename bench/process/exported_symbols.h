#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace graphbench::runner {

/// Returns the `wanted` symbols that a 64-bit ELF file exports, each with its offset from the start
/// of the file's first mapping. The result is empty if the file is unreadable or of another kind.
std::map<std::string, std::uint64_t> exported_symbols(const std::string& path,
                                                      const std::set<std::string>& wanted);

}  // namespace graphbench::runner
