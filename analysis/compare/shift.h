#pragma once

#include "analysis/statistics/controls.h"
#include "analysis/statistics/estimates.h"

namespace graphbench {

/// How two runs were measured.
struct Design {
  /// In the same shuffled rounds, so that they share their drift.
  bool is_interleaved = false;
  /// Runs of graphbench at different times. Another program's drift is not known.
  bool has_drift = false;
  /// If the new run was free to add rounds: how many it had when it first looked at its results.
  std::size_t first_look = 0;
  /// Whether the host's share is taken out, where the samples have controls and are no pairs.
  bool uses_controls = false;
};

enum class Slower { no, maybe, yes };

/// How one row's times moved from the base to the new run, as the logarithm of their ratio. Every
/// command tests a slowdown with this. A `tail` is the accepted chance that noise alone goes that
/// far in one direction.
class Shift {
 public:
  /// Needs a time on each side.
  Shift(const Metric& metric, const Readings& base, const Readings& next, const Design& design);

  [[nodiscard]] double estimate() const { return next_.value - base_.value; }
  /// Half the width of the interval around the estimate.
  [[nodiscard]] double margin(double tail) const;
  /// Whether it is over `least`, and surely over zero. Slower new samples never turn the answer
  /// into `no`.
  [[nodiscard]] Slower is_slower(double least, double tail) const;
  [[nodiscard]] double standard_error() const;
  /// How many rounds would shrink the margin to `wanted`. Nothing if no number would.
  [[nodiscard]] std::optional<double> rounds_for_margin(double wanted, double tail) const;
  /// Whether most of the error would shrink with more rounds.
  [[nodiscard]] bool gains_from_rounds() const;
  /// Those that took the host's share out, if any did.
  [[nodiscard]] const std::optional<ControlModel>& controls() const { return controls_; }

 private:
  /// Half of a tail goes to the first look, and half to all later ones.
  [[nodiscard]] double tail_of_look(double tail) const;
  /// What the variance of samples that went on growing is multiplied by, for the later looks.
  [[nodiscard]] double look_penalty(double tail) const;
  /// The part of the error that more rounds would leave.
  [[nodiscard]] double fixed_variance() const;
  /// All the errors, if the new run's samples had this variance.
  [[nodiscard]] Estimate error(double new_variance, double penalty) const;

  Design design_;
  std::size_t rounds_;
  bool is_paired_ = false;
  std::optional<ControlModel> controls_;
  /// The new run's logarithms or, for pairs, their differences from the base's.
  std::vector<double> values_;
  Estimate base_;
  Estimate next_;
  /// The drift of both runs, and the error of the controls' correction.
  Estimate drift_;
};

}  // namespace graphbench
