#pragma once

#include "analysis/compare/judging.h"
#include "analysis/compare/step_match.h"

namespace graphbench {

/// Judges a count or the memory of a program. One value a side is enough, and under a ceiling the
/// base needs none. docs/gating.md has the rules. The reason is worded to follow the name of what
/// is counted, as in "rose from 1 to 2 a step".
Judgement judge_amount(const RowRules& rules, const Series& base, const Series& next,
                       const StepMatch& steps, RowComparison& row);

}  // namespace graphbench
