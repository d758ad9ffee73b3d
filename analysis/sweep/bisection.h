#pragma once

#include "analysis/sweep/sweep.h"
#include "analysis/sweep/trials.h"

namespace graphbench::sweep {

struct BisectOptions {
  CompareOptions compare;
  /// How many rounds both ends run before they are first compared.
  int rounds = 10;
  /// While the ends show no difference, this is asked before each further round.
  std::function<bool()> has_time = [] { return true; };
};

/// Each of the `setups` must have its flags set. The same samples always lead to the same steps, so
/// a search is resumed by giving it the steps that it has already run.
Result bisect(std::vector<SetupResult> setups, const BisectOptions& options,
              const RunStep& run_step);

}  // namespace graphbench::sweep
