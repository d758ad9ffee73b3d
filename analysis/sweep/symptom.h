#pragma once

#include <memory>

#include "analysis/compare/comparison.h"

namespace graphbench::sweep {

/// One run for each set-up, in the sweep's order. Samples that were taken together have the same
/// step number.
using SeriesRuns = std::vector<Run>;

/// The first and the last set-up that can be tested.
struct Ends {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// What one set-up's own samples say.
struct Evidence {
  /// The natural logarithm of the odds that the set-up is like the last end rather than the first.
  double log_odds = 0;
  std::size_t trials = 0;
  /// Such as "2 of 6 failed".
  std::string text;
};

/// Whether fresh samples of two neighbours bear out a boundary between them.
struct Confirmation {
  bool is_confirmed = false;
  /// Set if more rounds would not change the answer.
  bool is_final = false;
  std::string text;
  /// Set if the samples rule out even half of what was seen at the ends.
  bool is_refuted = false;
};

class Symptom {
 public:
  Symptom(const RowComparison& found, bool is_fixed)
      : row(found.name),
        scheduled_row(row_to_schedule(found)),
        reason(found.judgement.reason),
        is_fix(is_fixed),
        is_statistical(graphbench::is_statistical(found.judgement.rule)) {}
  virtual ~Symptom() = default;

  /// Whether the symptom is a shift of a value. If so, each trial also runs the first end, so that
  /// the host's drift cancels.
  [[nodiscard]] virtual bool is_timed() const = 0;
  [[nodiscard]] virtual Evidence weigh(const SeriesRuns& runs, std::size_t setup) const = 0;
  /// Both runs must hold the same steps, and none that the search has used.
  [[nodiscard]] virtual Confirmation confirm(const Run& before, const Run& after) const = 0;

  std::string row;
  /// The row that has to be run to get a sample of `row`.
  std::string scheduled_row;
  /// The reason from comparing the worse end with the better one.
  std::string reason;
  /// Set if the first end has the symptom, and the last does not.
  bool is_fix;
  /// Set if a bad minute of the host could have caused it.
  bool is_statistical;
};

using Symptoms = std::vector<std::unique_ptr<Symptom>>;

/// Makes a symptom for each row that fails `comparison`, worst first. With `is_fix`, that is the
/// comparison of the first end against the last.
Symptoms find_symptoms(const Comparison& comparison, const SeriesRuns& runs, Ends ends, bool is_fix,
                       const Policy& policy);

/// Returns an empty series if the run lacks the row.
const Series& series_named(const Run& run, const std::string& row);

bool has_faulted_gpu(const Series& series);

}  // namespace graphbench::sweep
