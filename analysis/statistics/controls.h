#pragma once

#include "model/result.h"

namespace graphbench {

/// How a row's time follows the controls that were timed in between its iterations. It is learned
/// from the base alone, so that no slowdown of the new run can explain itself away.
class ControlModel {
 public:
  /// Nothing unless the host paces the row, and most samples of both series have controls.
  static std::optional<ControlModel> fit(const Series& base, const Series& next);

  /// The logarithms of the times, as they would be on a host as fast as the base's usually was.
  [[nodiscard]] std::vector<double> corrected_logs(const Series& series) const;
  /// The logarithm of how much longer the host made the new run's times.
  [[nodiscard]] double host_shift() const { return host_shift_; }
  /// The variance of that, which comes from the slopes being estimates.
  [[nodiscard]] double host_variance() const { return host_variance_; }

 private:
  struct Control {
    const char* counter;
    /// Of its logarithms in the base.
    double centre = 0;
    double slope = 0;
  };

  /// 0 for a sample that lacks the control.
  static double offset(const Control& control, const Sample& sample);
  static std::vector<double> offsets(const Control& control, const Series& series);

  std::vector<Control> controls_;
  double host_shift_ = 0;
  double host_variance_ = 0;
};

/// The middle of the logarithms of a run's `control_us`, if it has any. One process's value is too
/// noisy to say anything of one row.
std::optional<double> control_level(const Run& run);

}  // namespace graphbench
