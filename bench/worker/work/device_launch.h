#pragma once

#include "bench/worker/cuda_handles.h"

namespace graphbench::worker {

/// An executable graph that kernels may launch: instantiated for that, and uploaded.
GraphExec instantiate_for_device(const Graph& graph, const Stream& stream);

/// Where kernels leave the error of a launch that failed.
class DeviceLaunchError {
 public:
  [[nodiscard]] int* address() const { return error_.data(); }
  /// Throws a Failure if there was one.
  void verify() const {
    check(static_cast<cudaError_t>(error_.read().front()), "cudaGraphLaunch on the device");
  }

 private:
  DeviceArray<int> error_{1};
};

}  // namespace graphbench::worker
