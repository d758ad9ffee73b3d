#pragma once

#include "analysis/sweep/sweep.h"

namespace graphbench::sweep {

/// One row in one set-up. Either may be null.
struct GridCell {
  const Series* series = nullptr;
  const RowComparison* comparison = nullptr;
};

struct GridRow {
  std::string name;
  /// One for each set-up.
  std::vector<GridCell> cells;
  /// Whether the row fails or differs in some set-up, or a search followed it.
  bool has_finding = false;
};

/// In the order of the runs' rows. It points into `result`.
std::vector<GridRow> row_grid(const Result& result);

}  // namespace graphbench::sweep
