#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// Does nothing, under the name in model/proof.h.
KernelCall marker();

}  // namespace graphbench::kernels
