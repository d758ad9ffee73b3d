#include "bench/worker/work/device_launch.h"

namespace graphbench::worker {

GraphExec instantiate_for_device(const Graph& graph, const Stream& stream) {
  require_cuda(12010, "launching graphs from the device");
  GraphExec exec = instantiate(graph, cudaGraphInstantiateFlagDeviceLaunch);
  upload(exec, stream);
  synchronize(stream);
  return exec;
}

}  // namespace graphbench::worker
