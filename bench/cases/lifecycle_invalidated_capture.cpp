// A capture that is invalidated while a conditional body is being captured into it. The driver
// should refuse to end it. Driver 580 segfaults.
#include "bench/worker/registry.h"
#include "bench/worker/work/loops.h"
#include "kernels/nodes.h"
#include "model/failure.h"

namespace graphbench::worker {
namespace {

void require_refusal(cudaError_t result, const char* call) {
  if (result == cudaErrorStreamCaptureUnsupported || result == cudaErrorStreamCaptureInvalidated) {
    static_cast<void>(cudaGetLastError());
    return;
  }
  check(result, call);
  throw FailureError(Failure::Kind::wrong_result,
                     std::string(call) + " succeeded, though the capture forbids it");
}

/// Adds an IF node to the capture, and returns its body.
cudaGraph_t add_if_node(const Stream& capturing) {
  const OpenCapture open = open_capture(capturing.get());
  const Nodes parents(open.last, open.last + open.last_count);
  cudaGraphNodeParams parameters{};
  parameters.type = cudaGraphNodeTypeConditional;
  parameters.conditional.handle = Chain(open.graph).make_condition(1);
  parameters.conditional.type = cudaGraphCondTypeIf;
  parameters.conditional.size = 1;
  continue_capture_after(capturing.get(), {add_node(open.graph, parents, parameters)});
  return parameters.conditional.phGraph_out[0];
}

void invalidated_capture(Scenario& scenario) {
  require_cuda(kWhileVersion, "conditional nodes");
  const Stream& outer = scenario.stream;
  const Stream inner = make_stream();
  launch(kernels::empty(), outer);
  synchronize(outer);

  scenario.phases.enter("Capture");
  check(cudaStreamBeginCapture(outer.get(), cudaStreamCaptureModeGlobal), "cudaStreamBeginCapture");
  launch(kernels::empty(), outer);
  check(cudaStreamBeginCaptureToGraph(inner.get(), add_if_node(outer), nullptr, nullptr, 0,
                                      cudaStreamCaptureModeGlobal),
        "cudaStreamBeginCaptureToGraph");
  launch(kernels::empty(), inner);
  require_refusal(cudaDeviceSynchronize(), "cudaDeviceSynchronize");

  cudaGraph_t graph = nullptr;
  scenario.phases.enter("EndBody");
  require_refusal(cudaStreamEndCapture(inner.get(), &graph), "cudaStreamEndCapture");
  scenario.phases.enter("EndParent");
  require_refusal(cudaStreamEndCapture(outer.get(), &graph), "cudaStreamEndCapture");

  scenario.phases.enter("Afterwards");
  const DeviceLoop loop(1);
  loop.verify(replay(instantiate(loop.build_unrolled()), outer));
}

const Registration invalidated{{.name = "Lifecycle/InvalidatedCapture",
                                .scenario = invalidated_capture,
                                .lifecycle = {Point{}},
                                .states = {kNoProfiler}}};

}  // namespace
}  // namespace graphbench::worker
