#include "analysis/statistics/controls.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "analysis/statistics/estimates.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

std::vector<double> logs_of(std::vector<double> values) {
  std::ranges::transform(values, values.begin(), log_time);
  return values;
}

double dot(const std::vector<double>& one, const std::vector<double>& other) {
  return std::inner_product(one.begin(), one.end(), other.begin(), 0.0);
}

bool mostly_has(const Series& series, const char* counter) {
  const std::size_t count = series.counter(counter).size();
  return count >= 2 && 2 * count > series.count(Outcome::measured);
}

}  // namespace

// A ridge regression, because ten samples say little of a slope unless the host's speed varied.
std::optional<ControlModel> ControlModel::fit(const Series& base, const Series& next) {
  constexpr std::array kCounters = {kCallsControlCounter, kMemoryControlCounter};
  constexpr std::array kUsualSlopes = {0.5, 0.3};
  constexpr double kSlopeVariance = 0.16;
  constexpr double kSteepestSlope = 1.5;
  // The share of a row's variance that its controls usually leave.
  constexpr double kUnexplained = 0.35;
  if (next.metric.pace != Pace::host) return std::nullopt;

  ControlModel model;
  std::vector<double> times = logs_of(base.real_times());
  // A control that is absent stays zero, and so has no effect.
  std::array<std::vector<double>, 2> inputs;
  std::array<double, 2> changes{};
  for (std::size_t i = 0; i < kCounters.size(); ++i) {
    inputs.at(i).resize(times.size());
    if (!mostly_has(base, kCounters.at(i)) || !mostly_has(next, kCounters.at(i))) continue;
    if (model.controls_.size() < i) break;
    const Control control{kCounters.at(i), mean(logs_of(base.counter(kCounters.at(i))))};
    model.controls_.push_back(control);
    inputs.at(i) = offsets(control, base);
    changes.at(i) = trimmed_mean(offsets(control, next)).value - trimmed_mean(inputs.at(i)).value;
  }
  if (model.controls_.empty()) return std::nullopt;

  const double centre = mean(times);
  for (double& time : times) time -= centre;
  const double noise = kUnexplained * std::max(std::pow(standard_deviation(times), 2), 1e-6);
  const double first = dot(inputs[0], inputs[0]) / noise + 1 / kSlopeVariance;
  const double second = dot(inputs[1], inputs[1]) / noise + 1 / kSlopeVariance;
  const double shared = dot(inputs[0], inputs[1]) / noise;
  const auto solve = [&](double one, double other) {
    const double determinant = first * second - shared * shared;
    return std::array{(second * one - shared * other) / determinant,
                      (first * other - shared * one) / determinant};
  };
  const auto slopes = solve(dot(inputs[0], times) / noise + kUsualSlopes[0] / kSlopeVariance,
                            dot(inputs[1], times) / noise + kUsualSlopes[1] / kSlopeVariance);
  const auto weights = solve(changes[0], changes[1]);
  for (std::size_t i = 0; i < model.controls_.size(); ++i) {
    model.controls_[i].slope = std::clamp(slopes.at(i), 0.0, kSteepestSlope);
    model.host_shift_ += model.controls_[i].slope * changes.at(i);
    model.host_variance_ += weights.at(i) * changes.at(i);
  }
  return model;
}

double ControlModel::offset(const Control& control, const Sample& sample) {
  const auto found = sample.counters.find(control.counter);
  return found != sample.counters.end() ? log_time(found->second) - control.centre : 0;
}

std::vector<double> ControlModel::offsets(const Control& control, const Series& series) {
  std::vector<double> values;
  for (const Sample& sample : series.samples) {
    if (sample.outcome == Outcome::measured) values.push_back(offset(control, sample));
  }
  return values;
}

std::vector<double> ControlModel::corrected_logs(const Series& series) const {
  std::vector<double> logs = logs_of(series.real_times());
  for (const Control& control : controls_) {
    const std::vector<double> inputs = offsets(control, series);
    for (std::size_t i = 0; i < logs.size(); ++i) logs[i] -= control.slope * inputs[i];
  }
  return logs;
}

std::optional<double> control_level(const Run& run) {
  std::vector<double> values;
  for (const Series& series : run.series) {
    for (const double value : series.counter(kControlCounter)) {
      if (value > 0) values.push_back(std::log(value));
    }
  }
  if (values.size() < 2) return values.empty() ? std::nullopt : std::optional(values.front());
  return trimmed_mean(std::move(values)).value;
}

}  // namespace graphbench
