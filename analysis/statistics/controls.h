#pragma once

#include <array>

#include "model/result.h"

namespace graphbench {

/// How a row's time follows the controls that were timed in between its iterations. It starts from
/// what is usual for the row's case, and learns from the base alone. So no slowdown of the new run
/// can explain itself away.
class ControlModel {
 public:
  /// Nothing unless the host paces the row, and most samples of both series have controls.
  static std::optional<ControlModel> fit(const Series& base, const Series& next);

  /// The series as it would be on a host as fast as the base's usually was.
  [[nodiscard]] Series corrected(Series series) const;
  /// The logarithm of how much longer the host made the new run's times.
  [[nodiscard]] double host_shift() const { return host_shift_; }
  /// The variance of that, which grows with the change of the controls.
  [[nodiscard]] double host_variance() const { return host_variance_; }

 private:
  /// One for each control. That of an absent one is zero.
  using Values = std::array<double, 2>;

  /// The logarithms of a sample's controls, less the base's usual ones.
  [[nodiscard]] Values offsets(const Sample& sample) const;

  /// The means of their logarithms in the base, for those that both series have.
  std::vector<double> centres_;
  Values slopes_{};
  double host_shift_ = 0;
  double host_variance_ = 0;
};

/// The middle of the logarithms of a run's `control_us`, if it has any. One process's value is too
/// noisy to say anything of one row.
std::optional<double> control_level(const Run& run);

}  // namespace graphbench
