#pragma once

#include <array>

#include "analysis/statistics/estimates.h"
#include "model/result.h"

namespace graphbench {

/// What an estimate needs of a measured sample, so that thousands of runs fit in memory. A time
/// that the sample lacks is 0.
struct Reading {
  double time_ns = 0;
  double p99_ns = 0;
  double max_ns = 0;
  /// The controls that were timed between its iterations: of calls, and of memory. A start has the
  /// host's load in place of the first.
  std::array<double, 2> controls{};
  /// See kPairCounter.
  std::optional<double> pair;
  /// See Sample.
  std::size_t run = 0;
};

using Readings = std::vector<Reading>;

Reading reading_of(const Sample& sample);
Readings readings_of(const Series& series);

std::vector<double> log_times(const Readings& readings);

}  // namespace graphbench
