#pragma once

#include <filesystem>
#include <string>

namespace graphbench {

inline constexpr std::size_t kLargestInputMiB = 512;

/// The file as valid UTF-8 with no byte-order mark. UTF-16 is converted, and a byte that is not
/// UTF-8 is read as Latin-1. Throws UsageError, which names the file, if it is unreadable, empty or
/// too large.
std::string read_text_file(const std::filesystem::path& path);

}  // namespace graphbench
