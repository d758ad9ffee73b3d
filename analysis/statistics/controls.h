#pragma once

#include "analysis/statistics/readings.h"

namespace graphbench {

/// How a row's time follows the controls that were timed in between its iterations. It starts from
/// what is usual for the row's case, and learns from the base alone. So no slowdown of the new run
/// can explain itself away.
class ControlModel {
 public:
  /// Nothing unless the host paces the row, and most samples of both sides have controls.
  static std::optional<ControlModel> fit(const Metric& metric, const Readings& base,
                                         const Readings& next);

  /// As it would be on a host as fast as the base's usually was.
  [[nodiscard]] Reading corrected(Reading reading) const;
  [[nodiscard]] Readings corrected(Readings readings) const;
  /// The logarithm of how much longer the host made the new run's times.
  [[nodiscard]] double host_shift() const { return host_shift_; }
  /// The variance of that, which grows with the change of the controls.
  [[nodiscard]] double host_variance() const { return host_variance_; }

 private:
  /// One for each control. That of an absent one is zero.
  using Values = std::array<double, 2>;

  /// The logarithms of a sample's controls, less the base's usual ones.
  [[nodiscard]] Values offsets(const Reading& reading) const;

  /// The means of their logarithms in the base, for those that both sides have.
  std::vector<double> centres_;
  Values slopes_{};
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

/// The middle of the logarithms of a run's `control_us`, if it has any. One process's value is too
/// noisy to say anything of one row.
std::optional<double> control_level(const Run& run);

/// The same for each control that resembles a start: the row's `control_start_us`, and the run's
/// times in the row's Metric::control_case.
using StartControls = std::array<std::optional<double>, 2>;
StartControls start_control_levels(const Run& run, const Series& series);

}  // namespace graphbench
