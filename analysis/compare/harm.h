#pragma once

#include <set>

#include "analysis/compare/policy.h"
#include "analysis/compare/row_summary.h"
#include "analysis/compare/verdict.h"

/// The rules that `compare`, `ab`, `history` and `fleet` share. They find harm that is plain to
/// see, but that a test of a row's middle would miss. Harm that the policy allows is not found.
namespace graphbench {

/// Up to this slowdown, another GPU of the same model may be the whole reason.
inline constexpr double kOtherGpuRatio = 1.5;

/// Up to this slowdown, taking turns in only one of the runs may be the whole reason. A partner on
/// the same core shares its caches, which changes the time of large host-bound rows.
inline constexpr double kOtherTimingRatio = 1.5;

/// No row of a real unchanged run has been this much slower at both ends of its spread.
inline constexpr double kClearSlowdown = 1.4;

/// Whether a sample is so much slower than the slowest usual one that no statistics are needed.
bool is_stall(double time_ns, double usual_ns);

/// What else, beside the change under test, could make a row slower.
struct OtherCauses {
  bool is_other_gpu = false;
  /// Whether the row's workers took turns on one side only.
  bool is_other_timing = false;
  /// See may_sharing_explain().
  bool is_gpu_shared = false;
  /// The control's time in the new run over that in the base, if it is known and applies to the
  /// row.
  std::optional<double> control;

  /// Takes in a control's levels. Of several controls, the one that slowed most counts.
  void add_control(std::optional<double> before, std::optional<double> after);
  /// Describes the cause that may explain why the slowdown `ratio` exceeds `limit`, if there is
  /// one.
  [[nodiscard]] std::optional<std::string> explaining(Pace pace, double ratio, double limit) const;
};

/// The other processes that had a context on the GPU when a run began or ended.
struct GpuUsers {
  GpuUsers() = default;
  explicit GpuUsers(const Run& run);

  /// Empty for pooled runs if one of them was alone, since their spread shows what sharing did.
  std::set<std::string> lasting;
  /// Whether any of the pooled runs had one.
  bool was_ever_shared = false;
};

/// Whether other processes on the GPU may have made the row slower. They slow any row of the run
/// that has them. They also keep the driver awake, so a start is slower once they have gone.
bool may_sharing_explain(const Metric& metric, bool have_users_changed, bool is_shared_now);
bool may_sharing_explain(const Metric& metric, const GpuUsers& base, const GpuUsers& next);

/// One row, and what is tolerated of it.
struct RowRules {
  const std::string& name;
  const Metric& metric;
  const Policy& policy;
  /// How many comparisons share the accepted chance of a false alarm, as those of a sweep do.
  std::size_t comparisons = 1;

  [[nodiscard]] double limit(double base_ns) const {
    return policy.ratio_limit(name, metric, base_ns);
  }
  [[nodiscard]] Judgement relaxed(Judgement judgement) const {
    return policy.relaxed(name, std::move(judgement));
  }
};

/// Harm that needs no more than one sample: a stall, a time of zero, or lost profiler records.
/// Both rows must have times.
std::optional<Judgement> find_certain_harm(const RowRules& rules, const RowSummary& usual,
                                           const RowSummary& suspect);

/// Finds that harm too, and also a slowdown of some samples, of both ends of the spread, or of the
/// tail. Harm that chance or another cause may explain gets the gate `cannot_judge`.
std::optional<Judgement> find_harm(const RowRules& rules, const RowSummary& usual,
                                   const RowSummary& suspect, const OtherCauses& others);

/// Whether a row that most runs of a program had is now in few of them.
std::optional<Judgement> find_occasional(const RowRules& rules, const RowSummary& usual,
                                         const RowSummary& suspect);

/// Whether failures are new, have a new cause, or have become more frequent. What the policy allows
/// has the gate `pass`. `tries` is the number
/// of ways to divide the samples that `before` and `after` were picked from.
std::optional<Judgement> find_worse_failures(const RowRules& rules, const Failures& before,
                                             const Failures& after, std::size_t tries = 1);

/// "3 of 10".
std::string count_text(FailureCount count);

}  // namespace graphbench
