#pragma once

#include "analysis/statistics/readings.h"

namespace graphbench {

/// A control that takes this many times as long shows that the host has changed.
inline constexpr double kChangedHost = 1.1;

/// Models how a row's time follows the controls that were timed between its iterations or, for a
/// start, the host's load. It starts from what is usual for the row's case and learns only from the
/// base, so that a slowdown in the new run cannot be fitted away.
class ControlModel {
 public:
  /// Returns nothing unless the row is host-bound and most samples of both sides have controls.
  static std::optional<ControlModel> fit(const Metric& metric, const Readings& base,
                                         const Readings& next);

  /// Scales the times to what they would be at the host's usual speed in the base.
  [[nodiscard]] Reading corrected(Reading reading) const;
  [[nodiscard]] Readings corrected(Readings readings) const;
  /// The logarithm of how much longer the host made the times of `next` than those of `base`. Its
  /// variance grows with how far the controls moved, and with how differently they did.
  [[nodiscard]] Estimate host_shift(const Readings& base, const Readings& next) const;
  /// How much slower the host was for a sample than it usually was in the base: the mean, over the
  /// controls, of the logarithm of that ratio.
  [[nodiscard]] double slowness(const Reading& reading) const;
  /// False for the load, which does not show how fast the host's CPUs were.
  [[nodiscard]] bool sees_host_speed() const;

 private:
  /// A control that both sides have, and its mean logarithm in the base.
  struct Centre {
    std::size_t control = 0;
    double value = 0;
  };

  std::vector<Centre> centres_;
  Estimate share_;
};

/// Whether the rows that depend most on the host moved with their controls from one run to another.
/// If not, something has changed the controls alone, such as another kernel or CPU.
class ControlCheck {
 public:
  void add_row(const Metric& metric, const Readings& base, const Readings& next);
  [[nodiscard]] bool do_rows_follow() const;

 private:
  std::vector<double> corrections_;
  /// By how much each row's correction exceeds its shift. Unlike the shifts, these are alike when
  /// each row met another host speed, so a few regressions do not move their median.
  std::vector<double> excesses_;
};

/// The trimmed mean of the logarithms of all the run's `control_us` values, if it has any. They are
/// pooled because one process's value is too noisy to say anything about one row.
std::optional<double> control_level(const Run& run);

/// The same level for each control that resembles a start: the row's `control_start_us`, the run's
/// `control_memory_us`, and the run's times for the row's Metric::control_case.
using StartControls = std::array<std::optional<double>, 3>;
StartControls start_control_levels(const Run& run, const Series& series);

}  // namespace graphbench
