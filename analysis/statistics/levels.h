#pragma once

#include <optional>
#include <span>
#include <vector>

/// Finds the steps or the slope in a noisy sequence. It knows nothing of runs or rows.
namespace graphbench {

struct Level {
  /// The positions of its values, in order. A lone value far from both its neighbours is in no
  /// level.
  std::vector<std::size_t> members;
  /// The median of those values.
  double value = 0;
};

struct Trend {
  std::vector<Level> levels;
  /// If a sloping line fits better than the levels: how far it rises from first to last.
  std::optional<double> rise;
  /// The standard deviation of a single value.
  double noise = 0;
  /// How far the last value must lie from a long level to count as a step.
  double least_step = 0;
};

/// `least_noise` is a known lower bound on the noise of each value, or 0. `tail` is the accepted
/// chance of taking noise for a change. There must be at least three values.
Trend find_trend(std::span<const double> values, double least_noise, double tail);

}  // namespace graphbench
