#include "bench/worker/work/loops.h"

#include "kernels/conditional.h"
#include "kernels/device_launch.h"

namespace graphbench::worker {

std::vector<KernelCall> DeviceLoop::trip() const {
  std::vector<KernelCall> calls;
  for (unsigned step = 0; step + 1 < body_; ++step)
    calls.push_back(kernels::loop_step(loop(), step));
  calls.push_back(kernels::loop_trip(loop()));
  return calls;
}

void DeviceLoop::add_trip(Chain& chain, const KernelCall& last) const {
  std::vector<KernelCall> calls = trip();
  calls.back() = last;
  for (const KernelCall& call : calls) chain.add(call);
}

void DeviceLoop::add_while(Chain& chain, bool is_nested,
                           const std::function<void(Chain&)>& add_inner) const {
  require_cuda(kWhileVersion, "WHILE nodes");
  const auto condition =
      is_nested ? chain.make_condition() : chain.make_condition(trips_ > 0 ? 1 : 0);
  if (is_nested) chain.add(kernels::arm(condition));
  Chain body(chain.add_conditional(cudaGraphCondTypeWhile, condition, 1).front());
  if (add_inner) add_inner(body);
  add_trip(body, kernels::while_trip(loop(), condition));
}

Graph DeviceLoop::build_while() const {
  Graph graph = make_graph();
  Chain chain(graph.get());
  add_while(chain, false);
  return graph;
}

Graph DeviceLoop::build_unrolled() const {
  Graph graph = make_graph();
  Chain chain(graph.get());
  for (unsigned i = 0; i < trips_; ++i) add_trip(chain, kernels::loop_trip(loop()));
  return graph;
}

Graph DeviceLoop::build_relaunching(const DeviceLaunchError& error) const {
  Graph graph = make_graph();
  Chain chain(graph.get());
  add_trip(chain, kernels::relaunching_trip(loop(), error.address()));
  return graph;
}

void DeviceLoop::run_from_host(const std::vector<KernelCall>& trip, const Stream& stream) const {
  // The device ends the loop; this bound is for a device that never does.
  for (unsigned i = 0; i <= trips_; ++i) {
    for (const KernelCall& call : trip) launch(call, stream);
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
  check_count("trips with a step out of turn", state.spoiled_trips, 0);
}

}  // namespace graphbench::worker
