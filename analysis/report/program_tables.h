#pragma once

#include "model/result.h"
#include "support/display.h"

namespace graphbench {

struct ProgramTable {
  std::string title;
  std::string explanation;
  /// The first row is the heading.
  std::vector<Cells> rows;
  /// As for indented_table().
  std::string alignment = "l";
  /// Lines to print below the table.
  std::vector<std::string> remarks;
};

/// For a user's program: its graphs, ranges and ranks, what profilers add, and its failure rates.
/// The console and the page both show these.
std::vector<ProgramTable> program_tables(const Run& run);

}  // namespace graphbench
