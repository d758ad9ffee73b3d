#pragma once

#include "kernels/kernel_call.h"

/// Nodes that are not kernels cannot count their runs. Instead each fills one cell from the cell
/// before, between a kernel that clears the cells and a kernel that checks them.
namespace graphbench::kernels {

struct RelayTotals {
  unsigned begun;
  unsigned finished;
  unsigned wrong_cells;
};

struct Relay {
  volatile unsigned* cells;  ///< `legs` + 1 of them
  RelayTotals* totals;
  unsigned legs;
  /// Cell i must end as 1 + i x step.
  unsigned step;
};

/// Sets the first cell to 1 and the others to 0.
KernelCall begin_relay(const Relay& relay);
KernelCall finish_relay(const Relay& relay);

/// Adds one more than the cell before to `cell`, by way of `scratch` unless that is null.
KernelCall relay_leg(volatile unsigned* cell, volatile unsigned* scratch);

}  // namespace graphbench::kernels
