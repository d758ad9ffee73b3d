#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/report/html.h"

/// The parts of a report. Each is empty if the run has nothing for it.
namespace graphbench::report {

struct TitledRun {
  std::string title;
  const Run* run = nullptr;
};

using TitledRuns = std::vector<TitledRun>;

/// The items of a list: the verdict, and then the findings with bad news first.
Html findings(const Run& run, bool only_bad);

// For one run these draw each profiler state. For several they draw each run, with no profiler.
Html waterfall(const TitledRuns& runs);
Html scaling_charts(const TitledRuns& runs);

/// The median of every row in every run.
Html rows_by_run(const TitledRuns& runs);
/// What each of the runs' profiler states is, and the setting that leads to it.
Html profiler_states(const TitledRuns& runs);

Html program_sections(const Run& run);
Html overhead_map(const Run& run);
Html lifecycle_matrix(const Run& run);
Html all_rows(const Run& run);
Html machine_facts(const Run& run);

/// The verdict, and every row with its samples.
Html comparison_section(const Comparison& comparison, const Run& base, const Run& next);

}  // namespace graphbench::report
