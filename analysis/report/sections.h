#pragma once

#include "analysis/compare/comparison.h"
#include "analysis/report/html.h"

/// The parts of a report. Each is empty if the run has nothing for it.
namespace graphbench::report {

/// The items of a list, with the bad news first.
Html findings(const Run& run);

Html waterfall(const Run& run);
Html scaling_charts(const Run& run);

Html program_tables(const Run& run);
Html overhead_map(const Run& run);
Html lifecycle_matrix(const Run& run);
Html all_rows(const Run& run);
Html machine_facts(const Run& run);

/// The verdict and the worst rows, as items of a list.
Html comparison_findings(const Comparison& comparison);
/// Every row, with its samples.
Html comparison_rows(const Comparison& comparison, const Run& base, const Run& next);

}  // namespace graphbench::report
