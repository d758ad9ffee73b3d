#pragma once

#include <functional>
#include <string>
#include <variant>
#include <vector>

#include "model/result.h"

namespace graphbench {

/// A value in a row. Null, lists and objects are all std::monostate.
using Field = std::variant<std::monostate, bool, double, std::string>;
using Fields = std::vector<std::pair<std::string, Field>>;

/// The key of a row's metric.
inline constexpr const char* kMetricField = "graphbench_metric";

struct ParsedRow {
  Fields fields;
  /// The fields inside kMetricField, and those inside its "axes".
  Fields metric;
  Fields axes;
};

/// Walks JSON of the form {"context": {...}, "benchmarks": [{...}, ...]}, with any log lines around
/// it, and hands each row over as it is read, so that a large file never becomes a tree in memory.
/// Returns the context's plain values as text. Throws ContentError.
Context parse_report(std::string_view text, const std::function<void(const ParsedRow&)>& take_row);

}  // namespace graphbench
