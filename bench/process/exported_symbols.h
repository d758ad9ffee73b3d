#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace graphbench::runner {

/// Those of the `wanted` symbols that a 64-bit ELF file exports, each with its distance from the
/// start of the file's first mapping. Empty if the file cannot be read, or is no such file.
std::map<std::string, std::uint64_t> exported_symbols(const std::string& path,
                                                      const std::set<std::string>& wanted);

}  // namespace graphbench::runner
