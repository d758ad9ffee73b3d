#pragma once

#include "bench/worker/driver.h"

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
  ContextSwitch(const Driver& driver, CUdevice device, const void* image);

  void operator()() const;

 private:
  const Driver& driver_;
  CUcontext context_ = nullptr;
  CUfunction kernel_ = nullptr;
};

}  // namespace graphbench::worker
