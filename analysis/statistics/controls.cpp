#include "analysis/statistics/controls.h"

#include <algorithm>
#include <boost/qvm/map_vec_mat.hpp>
#include <boost/qvm/mat.hpp>
#include <boost/qvm/mat_operations.hpp>
#include <boost/qvm/vec.hpp>
#include <boost/qvm/vec_mat_operations.hpp>
#include <boost/qvm/vec_operations.hpp>
#include <cmath>

#include "analysis/statistics/estimates.h"
#include "analysis/statistics/host_share.h"
#include "support/descriptive.h"

namespace graphbench {
namespace {

using Vector = boost::qvm::vec<double, 2>;
using Matrix = boost::qvm::mat<double, 2, 2>;

/// The logarithms of one control. Empty unless most of the readings have it.
std::vector<double> log_controls(const Readings& readings, std::size_t control) {
  std::vector<double> logs;
  for (const Reading& each : readings) {
    if (each.controls_us.at(control) > 0) logs.push_back(log_time(each.controls_us.at(control)));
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

/// The logarithms of one sample's controls, and of its time.
struct Point {
  Vector controls{};
  double time = 0;
};

using Points = std::vector<Point>;

Point middle_of(const Points& points) {
  const auto middle = [&](auto part) {
    std::vector<double> values(points.size());
    std::ranges::transform(points, values.begin(), part);
    return trimmed_mean(std::move(values)).value;
  };
  return {{middle([](const Point& each) { return each.controls.a[0]; }),
           middle([](const Point& each) { return each.controls.a[1]; })},
          middle(&Point::time)};
}

/// The estimated slopes of the row's time on the two controls, and their uncertainty.
struct Slopes {
  Vector mean;
  Matrix covariance;
};

/// The prior slopes. With two controls, their sum is the host's share, and is better known than how
/// it is split between them.
Slopes usual_slopes(const HostShare& usual, bool has_both) {
  const double of_sum = usual.error * usual.error;
  if (!has_both) return {{usual.share, 0}, {{{of_sum, 0}, {0, 0}}}};
  const double of_split = std::pow(0.3 * usual.share, 2);
  return {{usual.share / 2, usual.share / 2},
          {{{of_sum / 4 + of_split, of_sum / 4 - of_split},
            {of_sum / 4 - of_split, of_sum / 4 + of_split}}}};
}

/// A Bayesian regression. Each run is centred on its own mean, so that drift between runs does not
/// affect the slopes.
Slopes learned_slopes(const Slopes& usual, const std::map<std::size_t, Points>& runs) {
  // However many samples there are, a slope within runs differs this much from that between them.
  constexpr double kCarryOverError = 0.25;
  Matrix squares{};
  Vector products{};
  double unexplained = 0;
  double degrees = 0;
  for (const auto& [number, run] : runs) {
    const Point middle = middle_of(run);
    for (const Point& each : run) {
      const Vector controls = each.controls - middle.controls;
      squares += boost::qvm::col_mat(controls) * boost::qvm::row_mat(controls);
      products += controls * (each.time - middle.time);
      unexplained += std::pow(each.time - middle.time - boost::qvm::dot(usual.mean, controls), 2);
    }
    degrees += static_cast<double>(run.size() - 1);
  }
  const double noise = std::max(unexplained / std::max(degrees, 1.0), 1e-6);
  const Matrix one = boost::qvm::identity_mat<double, 2>();
  const Matrix weight =
      boost::qvm::inverse(one * noise + squares * (kCarryOverError * kCarryOverError));
  const Matrix precision = weight * squares;
  const Matrix covariance =
      boost::qvm::inverse(one + usual.covariance * precision) * usual.covariance;
  return {usual.mean + covariance * (weight * products - precision * usual.mean), covariance};
}

}  // namespace

std::optional<ControlModel> ControlModel::fit(const Metric& metric, const Readings& base,
                                              const Readings& next) {
  if (metric.pace != Pace::host) return std::nullopt;
  ControlModel model;
  for (const std::size_t control : {0, 1}) {
    const std::vector<double> logs = log_controls(base, control);
    if (logs.empty() || log_controls(next, control).empty()) break;
    model.centres_.push_back(mean(logs));
  }
  if (model.centres_.empty()) return std::nullopt;

  std::map<std::size_t, Points> runs;
  const auto middle_controls = [&](const Readings& readings, bool is_base) {
    Points points;
    for (const Reading& each : readings) {
      const Values controls = model.offsets(each);
      points.push_back({{controls[0], controls[1]}, log_time(each.time_ns)});
      if (is_base) runs[each.run].push_back(points.back());
    }
    return middle_of(points).controls;
  };
  const Vector change = middle_controls(next, false) - middle_controls(base, true);
  const Slopes slopes =
      learned_slopes(usual_slopes(usual_host_share(metric), model.centres_.size() == 2), runs);
  model.slopes_ = {slopes.mean.a[0], slopes.mean.a[1]};
  model.host_shift_ = boost::qvm::dot(slopes.mean, change);
  model.host_variance_ = boost::qvm::dot(change, slopes.covariance * change);
  return model;
}

ControlModel::Values ControlModel::offsets(const Reading& reading) const {
  Values values{};
  for (std::size_t control = 0; control < centres_.size(); ++control) {
    if (const double time = reading.controls_us.at(control); time > 0)
      values.at(control) = log_time(time) - centres_[control];
  }
  return values;
}

Reading ControlModel::corrected(Reading reading) const {
  const Values controls = offsets(reading);
  const double of_host = slopes_[0] * controls[0] + slopes_[1] * controls[1];
  reading.time_ns /= std::exp(of_host);
  // Slow iterations are caused by the host even in a row that mostly waits for the GPU, so the tail
  // is corrected by at least the whole change of the calls control.
  for (double* tail : {&reading.p99_ns, &reading.max_ns})
    *tail /= std::exp(std::max(of_host, controls[0]));
  return reading;
}

Readings ControlModel::corrected(Readings readings) const {
  for (Reading& each : readings) each = corrected(each);
  return readings;
}

void ControlCheck::add_row(const Metric& metric, const Readings& base, const Readings& next) {
  if (usual_host_share(metric).share < 0.5) return;
  const std::optional<ControlModel> controls = ControlModel::fit(metric, base, next);
  if (!controls) return;
  corrections_.push_back(controls->host_shift());
  shifts_.push_back(trimmed_mean(log_times(next)).value - trimmed_mean(log_times(base)).value);
}

bool ControlCheck::do_rows_follow() const {
  // A smaller correction cannot by itself take a row over its threshold.
  constexpr double kLargeCorrection = 0.04;
  return corrections_.empty() || std::abs(median(corrections_)) < kLargeCorrection ||
         median(shifts_) / median(corrections_) > 0.5;
}

std::optional<double> control_level(const Run& run) {
  std::vector<double> values;
  for (const Series& series : run.series)
    std::ranges::copy(series.counter(kControlCounter), std::back_inserter(values));
  return log_level(std::move(values));
}

StartControls start_control_levels(const Run& run, const Series& series) {
  const Metric& metric = series.metric;
  StartControls levels = {log_level(series.counter(kStartControlCounter))};
  if (metric.control_case.empty()) return levels;
  const auto other = std::ranges::find_if(run.series, [&](const Series& each) {
    return each.metric.case_name == metric.control_case && each.metric.profiler == metric.profiler;
  });
  if (other != run.series.end()) levels[1] = log_level(other->real_times());
  return levels;
}

}  // namespace graphbench
