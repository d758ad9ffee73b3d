#pragma once

#include "analysis/compare/policy.h"
#include "analysis/compare/verdict.h"
#include "analysis/result.h"

namespace graphbench {

/// One benchmark in the two runs. Where a run lacks it, the series has no samples.
struct SeriesPair {
  const Series& base;
  const Series& next;
};

/// What failures, skips and absence say about a row, if anything. Times play no part.
std::optional<Judgement> judge_outcomes(const std::string& name, const SeriesPair& pair,
                                        const Policy& policy);

}  // namespace graphbench
