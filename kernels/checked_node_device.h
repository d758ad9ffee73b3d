#pragma once

#include <cuda_runtime_api.h>

#include "kernels/checked_node.h"

namespace graphbench::kernels {

__device__ inline void check_in(const CheckedNode& self) {
  if (self.runs == nullptr) return;
  const volatile unsigned* runs = self.runs;
  const unsigned needed = runs[self.node] + self.lead;
  for (unsigned i = 0; i < self.awaited_count; ++i) {
    if (runs[self.awaited[i]] < needed) atomicAdd(&self.totals->order_violations, 1U);
  }
  atomicAdd(&self.totals->tags, self.tag);
  atomicAdd(&self.runs[self.node], 1U);
}

}  // namespace graphbench::kernels
