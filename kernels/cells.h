#pragma once

#include "kernels/kernel_call.h"

/// Nodes that are not kernels cannot count their runs. Instead each fills one cell from the cell
/// before, between a kernel that clears the cells and a kernel that checks them.
namespace graphbench::kernels {

struct CellTotals {
  unsigned begun;
  unsigned finished;
  unsigned wrong_cells;
};

struct CellChain {
  volatile unsigned* cells;  ///< `count` + 1 cells
  CellTotals* totals;
  unsigned count;
  /// The check expects cell i to hold 1 + i * step.
  unsigned step;
};

/// Sets the first cell to 1 and the others to 0.
KernelCall clear_cells(const CellChain& cells);
KernelCall check_cells(const CellChain& cells);

/// Adds 1 plus the previous cell's value to `cell`. The value passes through `scratch`, unless that
/// is null.
KernelCall fill_cell(volatile unsigned* cell, volatile unsigned* scratch);

}  // namespace graphbench::kernels
