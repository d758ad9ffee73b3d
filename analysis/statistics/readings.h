#pragma once

#include <array>
#include <string_view>

#include "analysis/statistics/estimates.h"
#include "model/result.h"

namespace graphbench {

/// The controls that a sample can be corrected by. A steady row has the first, or the first two,
/// timed between its iterations. A start has the host's load.
inline constexpr std::array<std::string_view, 3> kCorrectingControls = {
    kCallsControlCounter, kMemoryControlCounter, kLoadControlCounter};

/// What an estimate needs of a measured sample, so that thousands of runs fit in memory. A time
/// that the sample lacks is 0.
struct Reading {
  double time_ns = 0;
  double p99_ns = 0;
  double max_ns = 0;
  /// In the order of kCorrectingControls.
  std::array<double, kCorrectingControls.size()> controls{};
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
