#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <map>
#include <string>
#include <string_view>
#include <vector>

namespace graphbench {

/// "1 row", "2 rows".
std::string counted(std::size_t count, std::string_view noun);

/// One word for a POSIX shell, quoted only if it has to be.
std::string shell_quoted(std::string_view word);

/// The pieces between separators; none for an empty text.
std::vector<std::string> split(std::string_view text, char separator);

std::string_view trimmed(std::string_view text);

/// Returns the key's value, or an empty text if there is no such key.
std::string value_in(const std::map<std::string, std::string>& values, const std::string& key);

/// "a, b, c and 7 more".
std::string first_few(const std::vector<std::string>& items);

/// Eight hexadecimal digits that tell texts apart. It is CRC-32, and stored files depend on that.
std::string short_digest(std::string_view text);

inline constexpr const char* kEmptyList = "none";

/// "a, b", or kEmptyList.
template <typename List>
std::string list_text(const List& items) {
  return items.empty() ? kEmptyList : fmt::to_string(fmt::join(items, ", "));
}

}  // namespace graphbench
