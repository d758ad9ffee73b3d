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

const Registration calls{{.name = "Graph/UploadCall",
                          .body = on_workload(upload_call),
                          .full = single_stream_graphs(),
                          .states = without_a_ready_graph()}};
// The upload of 10,000 nodes does not fit in the queue behind a latch.
const Registration device_times{{.name = "Graph/UploadDeviceTime",
                                 .body = on_workload(upload_device_time),
                                 .full = chains() + decoder(),
                                 .states = without_serializing_tools(without_a_ready_graph())}};
const Registration first_launches{{.name = "Graph/FirstLaunchUploaded",
                                   .body = on_workload(first_launch_uploaded),
                                   .full = single_stream_graphs(),
                                   .states = without_a_ready_graph()}};

}  // namespace
}  // namespace graphbench::worker
