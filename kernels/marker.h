#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// Does nothing, under the name in support/trace_marker.h.
KernelCall marker();

}  // namespace graphbench::kernels
