// The memory that an executable graph holds once it has been launched.
#include <algorithm>

#include "bench/cases/grids.h"
#include "bench/worker/work/footprint.h"
#include "bench/worker/work/workload.h"

namespace graphbench::worker {
namespace {

void measure_footprint(Trial& trial, Workload& work, std::int64_t (*bytes_in_use)()) {
  const Graph graph = work.build();
  if (trial.is_rehearsal()) return work.prove(graph, trial.stream());

  const auto make_exec = [&] {
    GraphExec exec = instantiate(graph);
    work.run(exec, trial.stream());
    // The graph is never destroyed, because the next row would reuse its memory and count too
    // little.
    static_cast<void>(exec.release());
  };
  trial.record_bytes(bytes_per_graph(make_exec, bytes_in_use, work.size()));
}

Case memory_case(const char* name, std::int64_t (*bytes_in_use)()) {
  const auto body = [=](Trial& trial, Workload& work) {
    measure_footprint(trial, work, bytes_in_use);
  };
  return {.name = name,
          .body = on_workload(body),
          .full = shaped({"chain"}, {100, 1000}) + decoder(),
          .states = {kNoProfiler},  // a profiler's buffers would be counted too
          .metric = {.unit = Unit::bytes, .pace = Pace::memory},
          .arrange = in_group("memory")};
}

const Registration host_memory{memory_case("Graph/HostBytes", host_bytes_in_use)};
const Registration device_memory{memory_case("Graph/DeviceBytes", device_bytes_in_use)};

}  // namespace
}  // namespace graphbench::worker
