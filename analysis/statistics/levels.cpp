#include "analysis/statistics/levels.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/estimates.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

/// The noise in a sequence with these differences of neighbours.
double noise_of(std::vector<double> differences) {
  // For normal noise, the smallest four fifths of the differences between neighbours have a mean of
  // this many standard deviations.
  constexpr double kTrimmedMean = 0.79;
  for (double& difference : differences) difference = std::abs(difference);
  std::ranges::sort(differences);
  differences.resize(differences.size() - (differences.size() + 4) / 5);
  return mean(differences) / kTrimmedMean;
}

/// Returns the penalty for a step, which is the square of the least change that counts in one
/// value, and the noise. The noise is estimated from the differences between neighbours, which a
/// step hardly affects, and is never below `least_noise`.
std::pair<double, double> change_penalty(std::span<const double> values, double least_noise,
                                         double tail) {
  constexpr double kPriorWeight = 8;
  constexpr double kFinestNoise = 0.002;
  std::vector<double> differences;
  for (std::size_t i = 1; i < values.size(); ++i) differences.push_back(values[i] - values[i - 1]);
  const double seen = noise_of(differences);
  const double seen_weight = 0.4 * static_cast<double>(differences.size());
  const double prior_weight = least_noise > 0 ? kPriorWeight : 0;
  const double noise = std::max({seen, least_noise, kFinestNoise});
  const double deviations =
      critical_value(tail / static_cast<double>(values.size()), seen_weight + prior_weight);
  return {std::pow(noise * deviations, 2), noise};
}

struct Partition {
  /// The index at which each level begins, followed by the number of values.
  std::vector<std::size_t> bounds;
  double cost = 0;
};

/// The least squared error plus `penalty` for each step, over all ways to cut the sequence.
Partition best_partition(std::span<const double> values, double penalty) {
  const std::size_t count = values.size();
  std::vector<double> cost(count + 1, -penalty);
  std::vector<std::size_t> begin_of_last(count + 1);
  for (std::size_t end = 1; end <= count; ++end) {
    cost[end] = INFINITY;
    double sum = 0;
    double squares = 0;
    for (std::size_t begin = end; begin-- > 0;) {
      sum += values[begin];
      squares += values[begin] * values[begin];
      const double total =
          cost[begin] + penalty + squares - sum * sum / static_cast<double>(end - begin);
      if (total >= cost[end]) continue;
      cost[end] = total;
      begin_of_last[end] = begin;
    }
  }
  Partition partition{{count}, cost[count]};
  while (partition.bounds.back() > 0)
    partition.bounds.push_back(begin_of_last[partition.bounds.back()]);
  std::ranges::reverse(partition.bounds);
  return partition;
}

/// Least squares. Returns the rise and the squared error.
std::pair<double, double> fit_line(std::span<const double> values) {
  const double middle = static_cast<double>(values.size() - 1) / 2;
  const double centre = mean(values);
  double products = 0;
  double spread = 0;
  double squares = 0;
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double offset = static_cast<double>(i) - middle;
    products += offset * (values[i] - centre);
    spread += offset * offset;
    squares += std::pow(values[i] - centre, 2);
  }
  return {2 * middle * products / spread, squares - products * products / spread};
}

/// A value that is far to one side of both its neighbours is an outlier, and not a change of level.
bool is_spike(std::span<const double> values, std::size_t at, double far) {
  if (at == 0 || at + 1 == values.size()) return false;
  const auto [lower, upper] = std::minmax(values[at - 1], values[at + 1]);
  return values[at] > upper + far || values[at] < lower - far;
}

}  // namespace

Trend find_trend(std::span<const double> values, double least_noise, double tail) {
  const auto [penalty, noise] = change_penalty(values, least_noise, tail);
  std::vector<std::size_t> positions;
  std::vector<double> kept;
  for (std::size_t at = 0; at < values.size(); ++at) {
    if (is_spike(values, at, std::sqrt(penalty) / 2)) continue;
    positions.push_back(at);
    kept.push_back(values[at]);
  }
  const Partition partition = best_partition(kept, penalty);
  Trend trend{.noise = noise, .least_step = std::sqrt(penalty)};
  for (std::size_t i = 0; i + 1 < partition.bounds.size(); ++i) {
    const auto begin = static_cast<std::ptrdiff_t>(partition.bounds[i]);
    const auto end = static_cast<std::ptrdiff_t>(partition.bounds[i + 1]);
    trend.levels.push_back({{positions.begin() + begin, positions.begin() + end},
                            median({kept.begin() + begin, kept.begin() + end})});
  }
  const auto [rise, error] = fit_line(kept);
  if (error + penalty < partition.cost) trend.rise = rise;
  return trend;
}

}  // namespace graphbench
