#pragma once

#include <ctime>
#include <optional>
#include <string>

namespace graphbench {

/// Reads a date as any version of Google Benchmark writes it, or a day alone. With no offset it is
/// taken for UTC. Nothing if it is no such date.
std::optional<std::time_t> parse_date(const std::string& text);

}  // namespace graphbench
