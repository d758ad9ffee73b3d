#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "analysis/result.h"

namespace graphbench {

/// A value in a row. Null, lists and objects are all std::monostate.
using Field = std::variant<std::monostate, bool, double, std::string>;
using Fields = std::vector<std::pair<std::string, Field>>;

/// Walks strict JSON of the form {"context": {...}, "benchmarks": [{...}, ...]}, and hands each row
/// over as it is read, so that a large file never becomes a tree in memory. Returns the context's
/// plain values as text. Throws ContentError.
Context parse_report(const std::string& json, const std::function<void(const Fields&)>& take_row);

}  // namespace graphbench
