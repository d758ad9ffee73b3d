#include "kernels/relay.h"

namespace graphbench::kernels {
namespace {

struct Leg {
  volatile unsigned* cell;
  volatile unsigned* scratch;
};

__global__ void begin_kernel(Relay self) {
  // A replay that began before the last one finished counts as wrong too.
  if (self.totals->begun++ != self.totals->finished) ++self.totals->wrong_cells;
  for (unsigned i = 0; i <= self.legs; ++i) self.cells[i] = i == 0 ? 1 : 0;
}

__global__ void finish_kernel(Relay self) {
  for (unsigned i = 0; i <= self.legs; ++i) {
    if (self.cells[i] != 1 + i * self.step) ++self.totals->wrong_cells;
  }
  ++self.totals->finished;
}

__global__ void leg_kernel(Leg self) {
  unsigned value = self.cell[-1] + 1;
  if (self.scratch != nullptr) {
    *self.scratch = value;
    value = *self.scratch;
  }
  *self.cell = *self.cell + value;
}

}  // namespace

KernelCall begin_relay(const Relay& relay) {
  return {begin_kernel, relay};
}

KernelCall finish_relay(const Relay& relay) {
  return {finish_kernel, relay};
}

KernelCall relay_leg(volatile unsigned* cell, volatile unsigned* scratch) {
  return {leg_kernel, Leg{cell, scratch}};
}

}  // namespace graphbench::kernels
