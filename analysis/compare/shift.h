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
};

enum class Slower { no, maybe, yes };

/// How one row's times moved from the base to the new run, as the logarithm of their ratio. A
/// `tail` is the accepted chance that noise alone goes that far in one direction.
class Shift {
 public:
  /// Needs two times a side. With `controls`, the host's share is taken out.
  Shift(const Series& base, const Series& next, const Design& design, const ControlModel* controls);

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
  [[nodiscard]] bool is_paired() const { return is_paired_; }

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
  /// The new run's logarithms or, for pairs, their differences from the base's.
  std::vector<double> values_;
  Estimate base_;
  Estimate next_;
  /// The drift of both runs, and the error of the controls' correction.
  Estimate drift_;
};

}  // namespace graphbench
