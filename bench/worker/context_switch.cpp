#include "bench/worker/context_switch.h"

#include "kernels/modules.h"

namespace graphbench::worker {

ContextSwitch::ContextSwitch(const Driver& driver, CUdevice device, const void* image)
    : driver_(driver) {
  // By its version, since CUDA 13 gave cuCtxCreate other arguments. It pushes the new context.
  driver_.call(driver_.get<CUresult(CUcontext*, unsigned, CUdevice)>("cuCtxCreate_v2"), &context_,
               0U, device);
  CUmodule module = nullptr;
  driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuModuleLoadData), &module, image);
  driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuModuleGetFunction), &kernel_, module,
               kernels::kModuleKernel);
  driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxPopCurrent), nullptr);
}

void ContextSwitch::operator()() const {
  driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxSynchronize));
  driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxPushCurrent), context_);
  driver_.run_kernel(kernel_);
  driver_.call(GRAPHBENCH_DRIVER_FUNCTION(driver_, cuCtxPopCurrent), nullptr);
}

}  // namespace graphbench::worker
