#pragma once

#include "analysis/compare/policy.h"
#include "analysis/compare/verdict.h"
#include "model/result.h"

/// The steps of a comparison: outcomes.cpp, times.cpp and warnings.cpp.
namespace graphbench {

/// One benchmark in the two runs. Where a run lacks it, the series has no samples.
struct SeriesPair {
  const Series& base;
  const Series& next;
};

/// What failures, skips and absence say about a row, if anything. Times play no part.
std::optional<Judgement> judge_outcomes(const std::string& name, const SeriesPair& pair,
                                        const Policy& policy);

inline constexpr std::size_t kFewestSamples = 5;

/// What else, beside the change under test, could make the new run slower.
struct Circumstances {
  bool is_interleaved = false;
  bool is_other_gpu = false;
  /// See looks.h; 0 if the number of rounds was fixed.
  std::size_t first_look = 0;
};

struct TimedRow {
  SeriesPair pair;
  /// Has its name already, and gets the rest.
  RowComparison* result;
};

/// Judges the times of rows that were measured in both runs. They are judged together, because the
/// bar for significance rises with their number.
void judge_times(const std::vector<TimedRow>& rows, const Policy& policy,
                 const Circumstances& circumstances);

/// How much longer the control took in the new run's processes, if both runs have one.
std::optional<double> control_ratio(const SeriesPair& pair);

// What a reader should know before trusting a comparison. None of it changes a verdict.

/// The run's caveats and notes, each beginning with `side`.
std::vector<std::string> run_warnings(std::string_view side, const Run& run);

/// Whether the host's speed changed between the runs.
std::vector<std::string> drift_warnings(const std::vector<TimedRow>& rows);

std::vector<std::string> policy_warnings(const Policy& policy, const Run& base, const Run& next);

}  // namespace graphbench
