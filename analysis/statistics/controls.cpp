#include "analysis/statistics/controls.h"

#include <algorithm>
#include <cmath>

#include "analysis/statistics/estimates.h"
#include "analysis/statistics/host_share.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

/// The logarithms of one control. Empty unless most of the readings have it.
std::vector<double> log_controls(const Readings& readings, std::size_t control) {
  std::vector<double> logs;
  for (const Reading& each : readings) {
    if (each.controls.at(control) > 0) logs.push_back(log_time(each.controls.at(control)));
  }
  if (logs.size() < 2 || 2 * logs.size() <= readings.size()) logs.clear();
  return logs;
}

/// The trimmed mean of the logarithms of those values that are above zero, if any are.
std::optional<double> log_level(std::vector<double> values) {
  std::erase_if(values, [](double value) { return value <= 0; });
  for (double& value : values) value = std::log(value);
  return values.empty() ? std::nullopt : std::optional(trimmed_mean(std::move(values)).value);
}

/// The trimmed mean of one control's logarithms, or `otherwise` if no reading has that control.
double level_of(const Readings& readings, std::size_t control, double otherwise) {
  std::vector<double> values;
  for (const Reading& each : readings) values.push_back(each.controls.at(control));
  return log_level(std::move(values)).value_or(otherwise);
}

std::optional<double> pooled_level(const Run& run, const char* counter) {
  std::vector<double> values;
  for (const Series& series : run.series)
    std::ranges::copy(series.counter(counter), std::back_inserter(values));
  return log_level(std::move(values));
}

/// A sample's slowness of the host and its time, as logarithms.
struct Point {
  double host = 0;
  double time = 0;
};

using Points = std::vector<Point>;

Point middle_of(const Points& points) {
  const auto middle = [&](double Point::*part) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), part);
    return trimmed_mean(std::move(values)).value;
  };
  return {middle(&Point::host), middle(&Point::time)};
}

/// Returns the mean of the usual share and of the slope of time on host within the runs, each
/// weighted by its precision. Each run is centred on its own level, so that drift between runs does
/// not affect the slope.
Estimate learned_share(const HostShare& usual, const std::map<std::size_t, Points>& runs) {
  // However many samples there are, a slope within runs differs this much from that between them.
  constexpr double kCarryOverError = 0.25;
  double squares = 0;
  double products = 0;
  double unexplained = 0;
  double degrees = 0;
  for (const auto& [number, run] : runs) {
    const Point middle = middle_of(run);
    for (const Point& each : run) {
      const double host = each.host - middle.host;
      const double rest = each.time - middle.time - usual.share * host;
      squares += host * host;
      products += host * rest;
      unexplained += rest * rest;
    }
    degrees += static_cast<double>(run.size() - 1);
  }
  const double noise = std::max(unexplained / std::max(degrees, 1.0), 1e-6);
  const double weight = 1 / (noise + squares * kCarryOverError * kCarryOverError);
  const double variance = 1 / (1 / (usual.error * usual.error) + weight * squares);
  return {usual.share + variance * weight * products, variance};
}

}  // namespace

std::optional<ControlModel> ControlModel::fit(const Metric& metric, const Readings& base,
                                              const Readings& next) {
  if (metric.pace != Pace::host) return std::nullopt;
  ControlModel model;
  for (std::size_t control = 0; control < kCorrectingControls.size(); ++control) {
    const std::vector<double> logs = log_controls(base, control);
    if (!logs.empty() && !log_controls(next, control).empty())
      model.centres_.push_back({control, mean(logs)});
  }
  if (model.centres_.empty()) return std::nullopt;

  std::map<std::size_t, Points> runs;
  for (const Reading& each : base)
    runs[each.run].push_back({model.slowness(each), log_time(each.time_ns)});
  model.share_ = learned_share(usual_host_share(metric), runs);
  return model;
}

Estimate ControlModel::host_shift(const Readings& base, const Readings& next) const {
  const auto middle = [&](const Readings& readings) {
    std::vector<double> values;
    for (const Reading& each : readings) values.push_back(slowness(each));
    return trimmed_mean(std::move(values));
  };
  const Estimate before = middle(base);
  const double change = middle(next).value - before.value;
  const auto change_of = [&](const Centre& centre) {
    return level_of(next, centre.control, centre.value) -
           level_of(base, centre.control, centre.value);
  };
  // A row may follow any mix of two controls, and the mix differs between machines. A weight that
  // is equally likely anywhere from 0 to 1 has a variance of 1/12.
  const double gap = share_.value * (change_of(centres_.front()) - change_of(centres_.back()));
  return {share_.value * change, share_.variance * change * change + gap * gap / 12,
          2 * before.degrees_of_freedom};
}

double ControlModel::slowness(const Reading& reading) const {
  double sum = 0;
  for (const Centre& centre : centres_) {
    if (const double time = reading.controls.at(centre.control); time > 0)
      sum += log_time(time) - centre.value;
  }
  return sum / static_cast<double>(centres_.size());
}

bool ControlModel::sees_host_speed() const {
  return kCorrectingControls.at(centres_.front().control) != kLoadControlCounter;
}

Reading ControlModel::corrected(Reading reading) const {
  const double host = slowness(reading);
  reading.time_ns /= std::exp(share_.value * host);
  // Slow iterations are caused by the host even in a row that mostly waits for the GPU, so the tail
  // is corrected by at least the whole change of the controls.
  for (double* tail : {&reading.p99_ns, &reading.max_ns})
    *tail /= std::exp(std::max(share_.value * host, host));
  return reading;
}

Readings ControlModel::corrected(Readings readings) const {
  for (Reading& each : readings) each = corrected(each);
  return readings;
}

void ControlCheck::add_row(const Metric& metric, const Readings& base, const Readings& next) {
  if (usual_host_share(metric).share < 0.5) return;
  const std::optional<ControlModel> controls = ControlModel::fit(metric, base, next);
  if (!controls || !controls->sees_host_speed()) return;
  corrections_.push_back(controls->host_shift(base, next).value);
  const double shift = trimmed_mean(log_times(next)).value - trimmed_mean(log_times(base)).value;
  excesses_.push_back(corrections_.back() - shift);
}

bool ControlCheck::do_rows_follow() const {
  // A smaller correction cannot by itself take a row over its threshold.
  constexpr double kLargeCorrection = 0.04;
  return corrections_.empty() || std::abs(median(corrections_)) < kLargeCorrection ||
         median(excesses_) / median(corrections_) < 0.5;
}

std::optional<double> control_level(const Run& run) {
  return pooled_level(run, kControlCounter);
}

StartControls start_control_levels(const Run& run, const Series& series) {
  const Metric& metric = series.metric;
  StartControls levels = {log_level(series.counter(kStartControlCounter))};
  // A start and an exit are mostly the kernel's work on pages of memory.
  if (metric.stage == Stage::startup && !metric.is_of_program())
    levels[1] = pooled_level(run, kMemoryControlCounter);
  if (metric.control_case.empty()) return levels;
  const auto other = std::ranges::find_if(run.series, [&](const Series& each) {
    return each.metric.case_name == metric.control_case && each.metric.profiler == metric.profiler;
  });
  if (other != run.series.end()) levels[2] = log_level(other->real_times());
  return levels;
}

}  // namespace graphbench
