#pragma once

#include "analysis/statistics/readings.h"

namespace graphbench {

/// Models how a row's time follows the controls that were timed between its iterations. It starts
/// from what is usual for the row's case and learns only from the base, so that a slowdown in the
/// new run cannot be fitted away.
class ControlModel {
 public:
  /// Returns nothing unless the row is host-bound and most samples of both sides have controls.
  static std::optional<ControlModel> fit(const Metric& metric, const Readings& base,
                                         const Readings& next);

  /// Scales the times to what they would be at the host's usual speed in the base.
  [[nodiscard]] Reading corrected(Reading reading) const;
  [[nodiscard]] Readings corrected(Readings readings) const;
  /// The logarithm of how much longer the host made the new run's times.
  [[nodiscard]] double host_shift() const { return host_shift_; }
  /// The variance of host_shift(). It grows with how far the controls moved.
  [[nodiscard]] double host_variance() const { return host_variance_; }

 private:
  /// How much slower the host was for a sample than it usually was in the base: the mean, over the
  /// controls, of the logarithm of that ratio.
  [[nodiscard]] double slowness(const Reading& reading) const;

  /// The mean logarithm in the base of each control that both sides have.
  std::vector<double> centres_;
  double share_ = 0;
  double host_shift_ = 0;
  double host_variance_ = 0;
};

/// Whether the rows that depend most on the host moved with their controls from one run to another.
/// If not, something has changed the controls alone, such as another kernel or CPU.
class ControlCheck {
 public:
  void add_row(const Metric& metric, const Readings& base, const Readings& next);
  [[nodiscard]] bool do_rows_follow() const;

 private:
  std::vector<double> corrections_;
  std::vector<double> shifts_;
};

/// The trimmed mean of the logarithms of all the run's `control_us` values, if it has any. They are
/// pooled because one process's value is too noisy to say anything about one row.
std::optional<double> control_level(const Run& run);

/// The same level for each control that resembles a start: the row's `control_start_us`, the run's
/// `control_memory_us`, and the run's times for the row's Metric::control_case.
using StartControls = std::array<std::optional<double>, 3>;
StartControls start_control_levels(const Run& run, const Series& series);

}  // namespace graphbench
