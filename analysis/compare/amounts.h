#pragma once

#include "analysis/compare/judging.h"
#include "analysis/compare/step_match.h"

namespace graphbench {

/// Judges a count or the memory of a program. Both series must have values, and one each is enough.
/// docs/gating.md has the rules. The reason goes on from the name of what is counted.
Judgement judge_amount(const RowRules& rules, const Series& base, const Series& next,
                       const StepMatch& steps, RowComparison& row);

}  // namespace graphbench
