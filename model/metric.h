#pragma once

#include <map>
#include <string>

#include "model/profiler_state.h"

namespace graphbench {

/// A size in bytes, or a count, is stored where a time in nanoseconds would be.
enum class Unit { time, bytes, count };

/// What about a row's values can fail a comparison.
enum class Gating {
  threshold,  ///< a slowdown past the threshold, or a stall
  stalls,
  amount,  ///< a rise of a program's count or memory, which one run can show
  none,
};

/// What a row's value depends on most.
enum class Pace { host, device, memory };

/// The part of a process's life that a row is about.
enum class Stage {
  steady,
  startup,
  lifecycle,  ///< a sequence that has crashed programs
  exit,       ///< has a sample only when a worker fails after its last row
};

/// What a row measures, and how it is judged. The defaults are those of another project's row.
struct Metric {
  Unit unit = Unit::time;
  /// The slowdown that is tolerated, as a fraction.
  double threshold = 0.05;
  Gating gating = Gating::threshold;
  Pace pace = Pace::host;
  Stage stage = Stage::steady;
  std::string profiler;
  /// "Family/Case".
  std::string case_name;
  /// Such as {"nodes", "100"}.
  std::map<std::string, std::string> axes;
  /// How much unchanged runs differ, as a fraction. 0 means the usual drift for the row's pace.
  double drift = 0;
  /// A case that does similar work in the same process, but runs none of this case's code. If that
  /// case becomes slower too, the host may be the cause.
  std::string control_case;

  /// The axis that gives the row's size: "trips", "nodes" or "count". Empty if it has none.
  [[nodiscard]] std::string size_axis() const;
  /// The value of the size axis, or 0 if the row has none.
  [[nodiscard]] double size() const;
  /// Whether its work is large enough for the speed of the host's memory to matter.
  [[nodiscard]] bool is_large() const { return size_axis() == "nodes" && size() >= 1000; }
  /// Whether the result is that the work ran without failing, rather than its time.
  [[nodiscard]] bool is_judged_by_survival() const {
    return stage == Stage::lifecycle || (gating == Gating::none && !is_of_program()) ||
           is_survival_state(profiler);
  }
  [[nodiscard]] bool is_profiled() const { return !profiler.empty() && profiler != kNoProfiler; }
  /// Whether it is a row of a user's program.
  [[nodiscard]] bool is_of_program() const;
  /// Whether the row is a program's case `which`, whatever its axes. See model/program.h.
  [[nodiscard]] bool is_program_case(std::string_view which) const;
  /// Whether the row stands for a whole run of the program. Such a row records the run's failure.
  [[nodiscard]] bool is_whole_program() const;
  /// Whether a run of the program may lack this row.
  [[nodiscard]] bool is_optional() const {
    return gating == Gating::none && is_of_program() && !is_whole_program();
  }
  /// Turns a case's metric, with its axes set, into that of its row in this profiler state.
  [[nodiscard]] Metric in_state(std::string_view state) const;

  bool operator==(const Metric&) const = default;
};

/// A duration, a size such as "1.25 MB", or a count such as "1,200" or "0.05".
std::string value_text(Unit unit, double value);

/// A ratio of new to old, such as "12.5% slower".
std::string change_text(double ratio, Unit unit = Unit::time);

/// A row's name for a table that shows the profiler state in another way.
std::string without_state(std::string_view name);

/// The default metric, with the case and the axes of "Family/Case[/key:value...]".
Metric plain_metric(std::string_view name);

/// Sets the `drift` and `control_case` that our suite's cases have. Every metric that is read gets
/// them, from a worker or from a file of any release.
void set_drift_and_control_case(Metric& metric);

/// For the results of release 1, whose rows carry no metric.
Metric release_one_metric(std::string_view name);

}  // namespace graphbench
