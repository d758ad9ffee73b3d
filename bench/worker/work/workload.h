#pragma once

#include "bench/worker/timing/trial.h"
#include "bench/worker/work/graph_building.h"
#include "kernels/nodes.h"

namespace graphbench::worker {

/// A kernel for each node of a topology.
class Workload {
 public:
  enum class Kernels {
    empty,    ///< to be timed
    tagged,   ///< to be timed, with an argument for updates to change
    checked,  ///< count their runs, and notice if they begin before their parents have ended
  };

  /// Throws Unsupported if the GPU cannot run the topology's style.
  Workload(Topology topology, Kernels kernels);

  [[nodiscard]] unsigned size() const { return topology_.size(); }
  [[nodiscard]] const std::vector<KernelCall>& calls() const { return calls_; }
  /// A node's kernel with a tag other than 0.
  [[nodiscard]] KernelCall call(unsigned node, unsigned tag) const;

  /// Also stores the kernel nodes in `nodes`, unless that is null.
  [[nodiscard]] Graph build(Nodes* nodes = nullptr) const;
  [[nodiscard]] Graph build_tagged(unsigned tag) const;

  /// Launches a graph of these kernels, and notes that every node should run once more.
  void launch(const GraphExec& exec, const Stream& stream) {
    worker::launch(exec, stream);
    ++graph_runs_;
  }
  /// The same, and waits for it.
  void run(const GraphExec& exec, const Stream& stream) {
    launch(exec, stream);
    synchronize(stream);
  }
  /// Notes a run of the kernels that was not launched through this object.
  void expect_run() { ++other_runs_; }
  /// Notes the sum of the tags of one run.
  void expect_tags(unsigned sum) { expected_tags_ += sum; }

  /// With checked kernels, launches the graph twice with no synchronize in between. With other
  /// kernels it does nothing, so a case that only makes a graph can call it without changing what
  /// is timed.
  void prove(const GraphExec& exec, const Stream& stream);
  void prove(const Graph& graph, const Stream& stream);

  /// With checked kernels, throws FailureError unless every node ran as often as expected, in
  /// order, and with the tags expected.
  void verify() const;

  /// The work that a profiler must have recorded so far. There is none if the device launches these
  /// kernels.
  [[nodiscard]] TracedWork traced_work() const;
  void note_launches_from_device() { is_launched_from_device_ = true; }

 private:
  struct RunCounters {
    DeviceArray<unsigned> runs;
    DeviceArray<kernels::Totals> totals;
    DeviceArray<unsigned> awaited;
  };
  void allocate_counters();

  Topology topology_;
  Kernels kernels_;
  std::optional<RunCounters> counters_;
  std::vector<kernels::CheckedNode> arguments_;
  std::vector<KernelCall> calls_;
  unsigned graph_runs_ = 0;
  unsigned other_runs_ = 0;
  bool is_launched_from_device_ = false;
  unsigned expected_tags_ = 0;
};

/// Turns `body` into a case's body, which works on the graph that the `shape` and `nodes` axes
/// name. `body` runs twice: rehearsed with checked kernels, and then timed with `timed_kernels`.
std::function<void(Trial&)> on_workload(std::function<void(Trial&, Workload&)> body,
                                        Workload::Kernels timed_kernels = Workload::Kernels::empty);

}  // namespace graphbench::worker
