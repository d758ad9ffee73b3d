// A module of its own, so that only the cases which launch from the device load what that needs.
#include "kernels/device_launch.h"

#include "kernels/loop_device.h"

namespace graphbench::kernels {
namespace {

struct RelaunchedLoop {
  Loop loop;
  int* error;
};

__device__ void launch_checked(const DeviceLaunch& launch) {
  const cudaError_t result = cudaGraphLaunch(
      launch.graph, launch.as_tail ? cudaStreamGraphTailLaunch : cudaStreamGraphFireAndForget);
  if (result != cudaSuccess) *launch.error = result;
}

__global__ void launch_kernel(DeviceLaunch self) {
  launch_checked(self);
}

__global__ void relaunching_trip_kernel(RelaunchedLoop self) {
  if (end_trip(self.loop)) launch_checked({cudaGetCurrentGraphExec(), true, self.error});
}

}  // namespace

KernelCall launch_graph(const DeviceLaunch& launch) {
  return {launch_kernel, launch};
}

KernelCall relaunching_trip(const Loop& loop, int* error) {
  return {relaunching_trip_kernel, RelaunchedLoop{loop, error}};
}

}  // namespace graphbench::kernels
