#pragma once

#include "analysis/ci/check_folder.h"
#include "bench/cli/parsing.h"
#include "support/clock.h"

namespace graphbench::cli {

/// What `graphbench ci check --against` is given.
struct RevisionCheck {
  std::string revision;
  /// The commands of --setup, each as one text.
  Arguments setups;
  /// The paths of --share.
  Arguments shared;
  /// The flags of a run, and its program after "--".
  Arguments of_the_run;
  Nanoseconds budget = 0;
};

struct RevisionResult {
  /// Empty if the runs ended in a way that matters more than their results. `status` then says how.
  std::optional<Comparison> comparison;
  int status = kExitGood;
};

/// Measures the program of a git revision beside that of the working tree, and writes both runs and
/// their reports to the folder.
RevisionResult check_against_revision(const RevisionCheck& check, const ci::CheckFolder& folder,
                                      const CompareOptions& options);

}  // namespace graphbench::cli
