#pragma once

#include "kernels/kernel_call.h"

namespace graphbench::kernels {

/// result = factor x first + second, in wrapping arithmetic.
struct Mix {
  const unsigned* first;
  const unsigned* second;
  unsigned* result;
  unsigned factor;
};

KernelCall mix(const Mix& step);

}  // namespace graphbench::kernels
