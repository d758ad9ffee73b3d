#pragma once

#include "bench/worker/cuda/driver.h"
#include "kernels/modules.h"

namespace graphbench::worker {

/// Makes the GPU switch away from the measured context, by running a kernel in a second one.
///
/// Some work (an upload, kernels on several streams, some conditional graphs) leaves the GPU taking
/// longer over every later graph node, until it next switches context. Nothing else was found to
/// undo that. A switch before each case gives it the GPU as a fresh process would find it.
class ContextSwitch {
 public:
  /// `image` is a module of kernels/modules.h. Like the measured context, the second one stays to
  /// the end of the process.
  ContextSwitch(const Driver& driver, CUdevice device, const void* image) : driver_(driver) {
    // The versioned symbol is used, because CUDA 13 gave cuCtxCreate other arguments. The call
    // pushes the new context.
    driver_.call(driver_.get<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2"), &context_,
                 0U, device);
    CUmodule module = nullptr;
    driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuModuleLoadData), &module, image);
    driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuModuleGetFunction), &kernel_, module,
                 kernels::kModuleKernel);
    driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxPopCurrent), nullptr);
  }

  void operator()() const {
    driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxSynchronize));
    driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxPushCurrent), context_);
    driver_.run_kernel(kernel_);
    driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxPopCurrent), nullptr);
  }

 private:
  const Driver& driver_;
  CUcontext context_ = nullptr;
  CUfunction kernel_ = nullptr;
};

}  // namespace graphbench::worker
