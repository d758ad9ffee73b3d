#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// An empty kernel that is there to be found in a trace. Its name is kMarkerKernel in
/// model/proof.h.
KernelCall marker();

}  // namespace graphbench::kernels
