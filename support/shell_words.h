#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace graphbench {

/// Splits at white space, with a shell's quotes and backslashes but none of its expansions. Throws
/// UsageError for an open quote.
std::vector<std::string> split_words(std::string_view text);

/// The line that a POSIX shell, or split_words(), turns into these words.
std::string join_words(const std::vector<std::string>& words);

}  // namespace graphbench
