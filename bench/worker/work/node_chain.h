#pragma once

#include "bench/worker/work/graph_building.h"
#include "kernels/cells.h"

namespace graphbench::worker {

/// A chain of nodes of one kind, between two kernels. docs/benchmarks.md describes the kinds.
class NodeChain {
 public:
  /// Unless `is_checked`, the two kernels are empty. Throws Unsupported if the GPU lacks the kind.
  NodeChain(std::string_view kind, unsigned nodes, bool is_checked);

  [[nodiscard]] Graph build() const;

  void launch(const GraphExec& exec, const Stream& stream) {
    worker::launch(exec, stream);
    ++launches_;
  }
  /// If checked, replays the graph with no synchronize in between.
  void prove(const GraphExec& exec, const Stream& stream);
  /// If checked, throws FailureError unless every node did its part, in order, in every launch.
  void verify() const;

 private:
  enum class Kind { kernel, memcpy, memset, host, event, allocation };
  static Kind parse_kind(std::string_view name);

  void add_node(Chain& chain, unsigned node) const;
  void add_event_node(Chain& chain, unsigned node) const;
  void verify_events() const;

  Kind kind_;
  unsigned nodes_;
  bool is_checked_;
  unsigned launches_ = 0;
  DeviceArray<kernels::CellTotals> totals_{1};
  DeviceArray<unsigned> device_cells_;
  Pinned<unsigned> host_cells_;
  unsigned* cells_;
  /// The first event is recorded on the stream before the last launch. The graph's nodes record the
  /// others.
  std::vector<CudaEvent> events_;
};

}  // namespace graphbench::worker
