// Uploading a graph ahead of its first launch.
#include "bench/cases/grids.h"
#include "bench/worker/work/latch.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

void upload_call(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  trial.measure([&](Stopwatch& watch) {
    const GraphExec exec = instantiate(graph);
    watch.time([&] { upload(exec, trial.stream()); });
    synchronize(trial.stream());
    work.prove(exec, trial.stream());
  });
}

void upload_device_time(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  Latch latch;
  work.run(instantiate(graph), trial.stream());  // loads the kernels
  trial.measure([&](Stopwatch& watch) {
    const GraphExec exec = instantiate(graph);
    latch.time(watch, trial.stream(), [&] { upload(exec, trial.stream()); });
    work.prove(exec, trial.stream());
  });
}

void first_launch_uploaded(Trial& trial, Workload& work) {
  const Graph graph = work.build();
  trial.measure([&](Stopwatch& watch) {
    const GraphExec exec = instantiate(graph);
    upload(exec, trial.stream());
    synchronize(trial.stream());
    watch.time([&] { work.run(exec, trial.stream()); });
  });
}

Case upload_case(const char* name, void (*body)(Trial&, Workload&), Grid points,
                 std::vector<ProfilerState> states = without_a_ready_graph()) {
  return {.name = name,
          .body = on_workload(body),
          .full = std::move(points),
          .states = std::move(states)};
}

const Registration upload_calls{
    upload_case("Graph/UploadCall", upload_call, single_stream_graphs())};
// There is no row of 10,000 nodes, because that upload does not fit in the queue behind a latch.
const Registration upload_device_times{
    upload_case("Graph/UploadDeviceTime", upload_device_time, chains() + decoder(),
                without_serializing_tools(without_a_ready_graph()))};
const Registration upload_first_launches{
    upload_case("Graph/FirstLaunchUploaded", first_launch_uploaded, single_stream_graphs())};

}  // namespace
}  // namespace graphbench::worker
