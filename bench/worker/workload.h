#pragma once

#include <optional>

#include "bench/worker/cuda_handles.h"
#include "bench/worker/topology.h"
#include "bench/worker/trial.h"

namespace graphbench::worker {

/// A kernel for each node of a topology.
class Workload {
 public:
  enum class Kernels {
    empty,    ///< to be timed
    checked,  ///< count their runs, and notice if they begin before their parents have ended
  };

  Workload(Topology topology, Kernels kernels);

  [[nodiscard]] Graph build() const;
  [[nodiscard]] const std::vector<KernelCall>& calls() const { return calls_; }

  /// Launches a graph made by build(), and notes that every node should run once more.
  void launch(const GraphExec& exec, const Stream& stream) {
    worker::launch(exec, stream);
    expect_run();
  }
  /// The same, and waits for it.
  void run(const GraphExec& exec, const Stream& stream) {
    launch(exec, stream);
    synchronize(stream);
  }
  void expect_run() { ++expected_runs_; }

  /// With checked kernels, replays the graph with no synchronize in between. With empty ones it
  /// does nothing, so a case that only makes a graph can prove it without changing what is timed.
  void prove(const GraphExec& exec, const Stream& stream);

  /// With checked kernels, throws a Failure unless every node ran as often as expected, in order.
  void verify() const;

 private:
  struct Ledger {
    DeviceArray<unsigned> runs;
    DeviceArray<unsigned> order_violations;
    DeviceArray<unsigned> awaited;
  };
  void make_checked_calls();

  Topology topology_;
  std::optional<Ledger> ledger_;
  std::vector<KernelCall> calls_;
  unsigned expected_runs_ = 0;
};

/// Makes a case's body from one that works on the graph named by the `shape` and `nodes` axes. It
/// runs twice: rehearsed with checked kernels, then timed with empty ones.
std::function<void(Trial&)> on_workload(void (*body)(Trial&, Workload&));

}  // namespace graphbench::worker
