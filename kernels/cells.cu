#include "kernels/cells.h"

namespace graphbench::kernels {
namespace {

struct CellAndScratch {
  volatile unsigned* cell;
  volatile unsigned* scratch;
};

__global__ void begin_kernel(CellChain self) {
  // A replay that began before the last one finished counts as wrong too.
  if (self.totals->begun++ != self.totals->finished) ++self.totals->wrong_cells;
  for (unsigned i = 0; i <= self.count; ++i) self.cells[i] = i == 0 ? 1 : 0;
}

__global__ void finish_kernel(CellChain self) {
  for (unsigned i = 0; i <= self.count; ++i) {
    if (self.cells[i] != 1 + i * self.step) ++self.totals->wrong_cells;
  }
  ++self.totals->finished;
}

__global__ void fill_kernel(CellAndScratch self) {
  unsigned value = self.cell[-1] + 1;
  if (self.scratch != nullptr) {
    *self.scratch = value;
    value = *self.scratch;
  }
  *self.cell = *self.cell + value;
}

}  // namespace

KernelCall clear_cells(const CellChain& cells) {
  return {begin_kernel, cells};
}

KernelCall check_cells(const CellChain& cells) {
  return {finish_kernel, cells};
}

KernelCall fill_cell(volatile unsigned* cell, volatile unsigned* scratch) {
  return {fill_kernel, CellAndScratch{cell, scratch}};
}

}  // namespace graphbench::kernels
