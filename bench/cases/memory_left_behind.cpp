// The device memory that stays in use after a graph has been destroyed.
#include "bench/cases/grids.h"
#include "bench/worker/work/footprint.h"
#include "bench/worker/work/graph_building.h"
#include "kernels/cells.h"
#include "model/failure.h"
#include "support/descriptive.h"

namespace graphbench::worker {
namespace {

/// Makes a graph, runs it, destroys it, and gives the unused memory of graphs back.
void use_graph_once(const Trial& trial, unsigned* cell) {
  constexpr std::size_t kBytes = 96 << 20;
  const std::string& allocation = trial.text("allocation");
  {
    const Graph graph = make_graph();
    Chain chain(graph.get());
    void* memory = allocation != "none" ? chain.add_allocation(kBytes) : nullptr;
    chain.add(kernels::fill_cell(cell, static_cast<unsigned*>(memory)));
    if (allocation == "freed")
      chain.add_with(cudaGraphAddMemFreeNode, "cudaGraphAddMemFreeNode", memory);
    const GraphExec exec = instantiate(
        graph, allocation == "auto-free" ? cudaGraphInstantiateFlagAutoFreeOnLaunch : 0);
    launch(exec, trial.stream());
    synchronize(trial.stream());
  }
  check(cudaDeviceGraphMemTrim(current_device()), "cudaDeviceGraphMemTrim");
}

// The median leaves out the growth of the driver's own pools, and what other processes do.
void count_left_bytes(Trial& trial) {
  constexpr unsigned kRepeats = 5;
  require_memory_pools();
  const DeviceArray<unsigned> cells(2);
  std::vector<double> growth;
  for (unsigned graph = 0; graph < kRepeats; ++graph) {
    const std::int64_t before = device_bytes_in_use();
    use_graph_once(trial, cells.data() + 1);
    growth.push_back(static_cast<double>(device_bytes_in_use() - before));
  }
  check_count("runs of the kernel", cells.read().back(), kRepeats);
  trial.record_bytes(std::max(median(growth), 0.0));
}

const Registration left_bytes{{.name = "Graph/LeftBytes",
                               .body = count_left_bytes,
                               .full = grid({{"allocation", {"none", "freed", "auto-free"}}}),
                               .states = {kNoProfiler},
                               .metric = {.unit = Unit::bytes, .pace = Pace::memory},
                               .arrange = in_group("copies")}};

}  // namespace
}  // namespace graphbench::worker
