#pragma once

#include "analysis/compare/comparison.h"
#include "bench/runner/campaign.h"

namespace graphbench::runner {

/// After the `first_look` scheduled rounds, gives more to the rows that are too noisy to settle,
/// until none is left, the looks of analysis/compare/looks.h are used up, or `budget` has passed.
void run_extra_rounds(Campaign& campaign, int first_look, Nanoseconds budget,
                      const std::function<Comparison()>& compare_sides);

}  // namespace graphbench::runner
