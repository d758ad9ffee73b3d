#pragma once

#include "analysis/sweep/sweep.h"
#include "analysis/sweep/trials.h"

namespace graphbench::sweep {

struct BisectOptions {
  CompareOptions compare;
  /// Of both ends, before they are first compared.
  int rounds = 10;
  /// Asked before each further round of ends that show no difference yet.
  std::function<bool()> has_time = [] { return true; };
};

/// `setups` have their flags. The same samples always lead to the same steps, so a search is
/// resumed by giving it the steps that it has already run.
Result bisect(std::vector<SetupResult> setups, const BisectOptions& options,
              const RunStep& run_step);

}  // namespace graphbench::sweep
