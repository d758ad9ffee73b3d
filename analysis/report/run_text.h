#pragma once

#include "analysis/formats/rows.h"
#include "model/result.h"

/// A run as text for a terminal. Each part is empty if the run has nothing for it.
namespace graphbench {

/// The machine, Google Benchmark's table of rows, and the summary.
std::string run_console(const Run& run, const RowStyle& style, bool colour);

/// One screen: the verdict, the findings, the rows that a filter chose, and where the `file` is.
std::string run_brief(const Run& run, const std::string& file, std::size_t width);

/// What a person wants from a run: recorded graphs, start-up by phase, each profiler state as a
/// multiple of `none`, the costs by size, and whatever went wrong.
std::string run_summary(const Run& run);

/// Only the summary's last part: notes, skips, failures, and why the run is incomplete.
std::string run_problems(const Run& run);

/// The end of what a process or a log said, indented and labelled.
std::string last_lines(std::string_view source, const std::string& text);

/// The output of the run's first failure that has any, such as a program's traceback, after an
/// empty line.
std::string output_of_failure(const Run& run);

/// The costs per node and per trip, and the break-even points, with no profiler. Empty if the run
/// has too few sizes for any.
std::string costs_text(const Run& run);

/// If the program attaches a CUPTI of its own, says what that costs and how to avoid it.
std::string own_profiler_advice(const Run& run);

/// Names the rank that is slower than a program's others, if there is one.
std::string straggler_text(const Run& run);

/// The matrix of failure rates by case and profiler, and what else those cases measure.
std::string lifecycle_text(const Run& run);

/// One sentence on how the lifecycle cases went.
std::string lifecycle_verdict(const Run& run);

/// For each lifecycle row that failed: where and how, its Xids, the command that reproduces it, and
/// any known workaround.
std::string lifecycle_advice(const Run& run);

/// A line for each row that shows a fault which is known, or that is known to fail elsewhere.
std::vector<std::string> known_failures(const Run& run);

/// The shell command that runs this row alone, in the run's set-up.
std::string reproducing_command(const Run& run, const Series& series);

/// Returns an empty text if no workaround is known.
std::string known_workaround(const Metric& metric);

}  // namespace graphbench
