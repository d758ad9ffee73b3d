#pragma once

#include "bench/worker/cuda/cuda_handles.h"

namespace graphbench::worker {

/// An executable graph that kernels may launch: instantiated for that, and uploaded.
inline GraphExec instantiate_for_device(const Graph& graph, const Stream& stream) {
  require_cuda(12010, "launching graphs from the device");
  GraphExec exec = instantiate(graph, cudaGraphInstantiateFlagDeviceLaunch);
  upload(exec, stream);
  synchronize(stream);
  return exec;
}

/// Where kernels leave the error of a launch that failed.
class DeviceLaunchError {
 public:
  [[nodiscard]] int* address() const { return error_.data(); }
  /// Throws FailureError if a launch failed.
  void verify() const {
    check(static_cast<cudaError_t>(error_.read().front()), "cudaGraphLaunch on the device");
  }

 private:
  DeviceArray<int> error_{1};
};

}  // namespace graphbench::worker
