#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <string>

namespace graphbench {

/// A list as the value of a fact: "a, b", or "none".
template <typename List>
std::string list_text(const List& items) {
  return items.empty() ? "none" : fmt::to_string(fmt::join(items, ", "));
}

}  // namespace graphbench
