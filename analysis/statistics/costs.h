#pragma once

#include "model/result.h"

/// Figures that are derived from several rows of a run.
namespace graphbench {

/// time = fixed + each x size, through the medians of rows that differ only in size.
struct CostLine {
  /// The rows' name without the size, such as "Graph/RoundTrip/shape:chain/profiler:none".
  std::string name;
  /// The metric of the first of those rows.
  Metric metric;
  double fixed_ns = 0;
  double each_ns = 0;
  /// The largest relative distance of a row from the line. If it is large, the cost is not linear.
  double worst_error = 0;
};

/// Fits a line to each set of rows that has three or more sizes.
std::vector<CostLine> fit_cost_lines(const Run& run);

/// The number of launches after which capturing, instantiating and launching a graph has cost no
/// more than launching its kernels on a stream as many times.
struct BreakEven {
  /// Such as "shape:chain/nodes:100/profiler:none".
  std::string name;
  std::string profiler;
  /// Empty if a launch of the graph is no faster than the stream's.
  std::optional<std::int64_t> launches;
};

/// One for every graph that has all the rows needed.
std::vector<BreakEven> find_break_evens(const Run& run);

}  // namespace graphbench
