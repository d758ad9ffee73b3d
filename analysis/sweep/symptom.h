#pragma once

#include <memory>

#include "analysis/compare/comparison.h"

namespace graphbench::sweep {

/// A run for each set-up of the series. Samples that were taken together have the same step.
using SeriesRuns = std::vector<Run>;

/// The two ends of the series that can be tested.
struct Ends {
  std::size_t first = 0;
  std::size_t last = 0;
};

/// What one set-up's own samples say.
struct Evidence {
  /// The natural logarithm of the odds that it is like the last end, and not like the first.
  double log_odds = 0;
  std::size_t trials = 0;
  /// Such as "2 of 6 failed".
  std::string text;
};

/// Whether fresh samples of two neighbours bear out a boundary between them.
struct Confirmation {
  bool is_confirmed = false;
  /// More rounds would not change that.
  bool is_final = false;
  std::string text;
};

class Symptom {
 public:
  Symptom(const RowComparison& found, bool is_fixed)
      : row(found.name),
        scheduled_row(row_to_schedule(found)),
        reason(found.judgement.reason),
        is_fix(is_fixed) {}
  virtual ~Symptom() = default;

  /// A time is measured beside the first end's, so that the host's drift cancels.
  [[nodiscard]] virtual bool is_timed() const = 0;
  [[nodiscard]] virtual Evidence weigh(const SeriesRuns& runs, std::size_t setup) const = 0;
  /// The runs hold the same steps, and none that the search has used.
  [[nodiscard]] virtual Confirmation confirm(const Run& before, const Run& after) const = 0;

  std::string row;
  /// The row that has to be run to get a sample of it.
  std::string scheduled_row;
  /// Of the worse end against the better.
  std::string reason;
  /// The first end has it, and the last does not.
  bool is_fix;
};

using Symptoms = std::vector<std::unique_ptr<Symptom>>;

/// One for each row that fails the comparison of `worse` with `better`, worst first.
Symptoms find_symptoms(const Comparison& comparison, const SeriesRuns& runs, Ends ends, bool is_fix,
                       const Policy& policy);

/// With no samples if the run lacks the row.
const Series& series_named(const Run& run, const std::string& row);

bool has_faulted_gpu(const Series& series);

}  // namespace graphbench::sweep
