#pragma once

#include "model/result.h"

namespace graphbench {

/// A run's series as a grid: a line for each name, and a column for each profiler state. It points
/// into the run.
struct StateTable {
  struct Line {
    /// The row's name without its profiler state.
    std::string name;
    /// The metric of the line's first series.
    const Metric* metric;
    std::map<std::string_view, const Series*> by_state;

    /// Null if the line has no such series.
    [[nodiscard]] const Series* find(std::string_view state) const;
    /// The median in this state over that with no profiler, if both were measured.
    [[nodiscard]] std::optional<double> overhead(std::string_view state) const;
    /// Like overhead(), but only if the intervals of the two medians leave no doubt that it is
    /// above 1.
    [[nodiscard]] std::optional<double> sure_overhead(std::string_view state) const;
    /// Returns "failed", "survived", a time, a multiple of `none`, or an empty text. A multiple has
    /// "~" before it if noise may explain why it is not 1.
    [[nodiscard]] std::string cell_text(std::string_view state) const;
  };

  std::vector<Line> lines;
  std::vector<std::string_view> states;
};

/// Makes a table of the series in these stages, in the run's order. It leaves out those that were
/// skipped or not reached.
StateTable make_state_table(const Run& run, std::initializer_list<Stage> stages);

/// Moves the lines of recordings to a table of their own.
StateTable take_replays(StateTable& grid);

/// Keeps one line for each case: the first whose size is nearest to 100 nodes or trips.
StateTable one_line_a_case(StateTable grid);

}  // namespace graphbench
