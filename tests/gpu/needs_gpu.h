#pragma once

#include <cuda_runtime_api.h>

#include "tests/harness/results.h"

namespace graphbench::test {

class NeedsGpu : public RunTest {
 protected:
  void SetUp() override {
    int count = 0;
    const cudaError_t error = cudaGetDeviceCount(&count);
    if (error == cudaSuccess) return;
    // On a machine that should have one, skips would look like a pass.
    ASSERT_FALSE(environment_variable("GRAPHBENCH_REQUIRE_GPU"))
        << "no GPU: " << cudaGetErrorString(error);
    GTEST_SKIP() << "no GPU: " << cudaGetErrorString(error);
  }
};

}  // namespace graphbench::test
