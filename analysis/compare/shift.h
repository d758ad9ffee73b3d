#pragma once

#include <memory>

#include "analysis/statistics/controls.h"
#include "analysis/statistics/estimates.h"

namespace graphbench {

/// A test needs this many samples on each side. Fewer could miss one of two modes.
inline constexpr std::size_t kFewestSamples = 5;

/// How two runs were measured.
struct Design {
  /// The runs were measured in the same shuffled rounds, so they share their drift.
  bool is_interleaved = false;
  /// The runs are graphbench's own, from different times, so drift is allowed for. The drift of
  /// another program's runs is not known.
  bool has_drift = false;
  /// If the new run was free to add rounds: how many it had when it first looked at its results.
  std::size_t first_look = 0;
  /// Whether to correct the times for the host's speed. This applies only to unpaired samples that
  /// have controls.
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
  /// Whether the shift is over `least`, and significantly over zero. Making new samples slower
  /// never turns the answer into `no`.
  [[nodiscard]] Slower is_slower(double least, double tail) const;
  [[nodiscard]] double standard_error() const;
  /// How many rounds would shrink the margin to `wanted`. Returns nothing if no number would.
  [[nodiscard]] std::optional<double> rounds_for_margin(double wanted, double tail) const;
  /// Whether most of the error would shrink with more rounds.
  [[nodiscard]] bool gains_from_rounds() const;
  /// The model that corrected the times for the host's speed, if one did.
  [[nodiscard]] const std::optional<ControlModel>& controls() const { return controls_; }
  /// Whether that has taken the host's speed out, so that no other control can excuse the shift.
  [[nodiscard]] bool allows_for_host_speed() const {
    return controls_ && controls_->sees_host_speed();
  }
  /// The part of the measured shift that this model puts down to the host.
  [[nodiscard]] double host_shift() const { return host_.value; }

 private:
  /// Sets the levels from these corrected samples, and the error of their correction.
  void take_samples(const Readings& base, const Readings& next);
  /// The shift of the samples that the host did not slow. Returns null if that is all of them.
  [[nodiscard]] std::shared_ptr<const Shift> of_quiet_samples(const Readings& base,
                                                              const Readings& next) const;
  /// is_slower() for these samples alone.
  [[nodiscard]] Slower test(double least, double tail) const;
  /// Half of a tail goes to the first look, and half to all later ones.
  [[nodiscard]] double tail_of_look(double tail) const;
  /// The factor on the samples' variance that pays for looking at the results again after the first
  /// look.
  [[nodiscard]] double look_penalty(double tail) const;
  /// The part of the error that more rounds would leave.
  [[nodiscard]] double fixed_variance() const;
  /// The combined error of the base, the new run and drift, if the new run had this variance.
  [[nodiscard]] Estimate error(double new_variance, double penalty) const;

  Design design_;
  std::size_t rounds_;
  bool is_paired_ = false;
  std::optional<ControlModel> controls_;
  /// The new run's logarithms or, for pairs, their differences from the base's.
  std::vector<double> values_;
  Estimate base_;
  Estimate next_;
  /// The drift of both runs.
  Estimate drift_;
  Estimate host_;
  /// A shared core scatters the times of its samples, which can hide what the others show. So the
  /// others are also tested by themselves.
  std::shared_ptr<const Shift> quiet_;
};

}  // namespace graphbench
