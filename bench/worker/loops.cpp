#include "bench/worker/loops.h"

namespace graphbench::worker {

Graph DeviceLoop::build_while() const {
  require_cuda(kWhileVersion, "WHILE nodes");
  Graph graph = make_graph();
  cudaGraphConditionalHandle condition = 0;
  check(cudaGraphConditionalHandleCreate(&condition, graph.get(), 1, cudaGraphCondAssignDefault),
        "cudaGraphConditionalHandleCreate");
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = condition;
  parameters.conditional.type = cudaGraphCondTypeWhile;
  parameters.conditional.size = 1;
  add_node(graph.get(), {}, parameters);
  add_kernel_node(parameters.conditional.phGraph_out[0], {},
                  kernels::while_trip(loop(), condition));
  return graph;
}

Graph DeviceLoop::build_unrolled() const {
  Graph graph = make_graph();
  const KernelCall trip = kernels::loop_trip(loop());
  std::vector<cudaGraphNode_t> previous;
  for (unsigned i = 0; i < trips_; ++i) previous = {add_kernel_node(graph.get(), previous, trip)};
  return graph;
}

void DeviceLoop::run_from_host(const Stream& stream) const {
  const KernelCall trip = kernels::loop_trip(loop());
  // The device ends the loop; this bound is for a device that never does.
  for (unsigned i = 0; i <= trips_; ++i) {
    launch(trip, stream);
    check(cudaMemcpyAsync(trip_read_back_.get(), &state_.data()->trip, sizeof(unsigned),
                          cudaMemcpyDeviceToHost, stream.get()),
          "cudaMemcpyAsync");
    synchronize(stream);
    if (*trip_read_back_ == 0) return;
  }
}

void DeviceLoop::verify(unsigned loops) const {
  const kernels::LoopState state = state_.read().front();
  check_count("trips", state.total_trips, std::uint64_t{loops} * trips_);
  check_count("finished loops", state.finished_loops, loops);
}

}  // namespace graphbench::worker
