#pragma once

#include "analysis/compare/comparison.h"

/// Made-up runs for tests of the analysis.
namespace graphbench::test {

using Runs = graphbench::Run;  // inside a test, Run is GoogleTest's

/// With no samples, and the metric that our suite gives a row of this name.
Series named(const std::string& name);

/// `count` samples spread evenly over `spread` either side of `nanoseconds`.
Series steady(const std::string& name, double nanoseconds, int count = 10, double spread = 0.01);

Series of_times(const std::vector<double>& nanoseconds,
                const std::string& name = "Graph/A/profiler:none");

/// Gives every sample this counter.
Series with_counter(Series series, const std::string& counter, double value);
Series with_control(Series series, double control_us);
/// Numbers the samples as pairs, as an `ab` does.
Series in_turns(Series series);
/// The first `count` samples become failures.
Series with_failures(Series series, int count, const std::string& cause = "SIGSEGV");
Series skipped(const std::string& name);

Runs our_run(std::vector<Series> series, Context context = {});

/// A run of this row and of 55 that never change.
Runs among_quiet_rows(const Series& row, const Context& context = {});

/// A letter each for compare, ab, a short and a long history, and fleet: 'F' fails, '?' cannot
/// judge, '.' passes.
std::string gates(const Series& usual, const Series& suspect, const Policy& policy = {});

const RowComparison& row_named(const Comparison& comparison, const std::string& name);

}  // namespace graphbench::test
