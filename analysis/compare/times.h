#pragma once

#include "analysis/compare/outcomes.h"

namespace graphbench {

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

}  // namespace graphbench
