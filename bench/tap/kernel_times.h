#pragma once

#include <mutex>
#include <unordered_map>

#include "bench/cupti/tracer.h"
#include "bench/protocol/recorded_graph.h"

namespace graphbench::tap {

/// While this object lives, it collects the nodes that the driver clones on this thread, as it does
/// in an instantiation.
class CloneWatch {
 public:
  CloneWatch();
  CloneWatch(const CloneWatch&) = delete;
  CloneWatch& operator=(const CloneWatch&) = delete;
  ~CloneWatch();

  /// The clones that are alive, each with the program's node that it stems from.
  std::unordered_map<CUgraphNode, CUgraphNode> originals;
};

/// Adds CUPTI's records of kernels to the nodes that ran them. A record names a node of the
/// executable graph, which the driver clones from the program's as it instantiates.
class KernelTimes : public GraphKernelObserver {
 public:
  /// The tracer has started, and must outlive this.
  explicit KernelTimes(CuptiTracer& tracer) : tracer_(tracer) { tracer.observe(*this); }

  /// Call this after an instantiation, while its CloneWatch lives. `nodes` maps the program's
  /// handles to their recorded nodes.
  void add_nodes(const std::unordered_map<CUgraphNode, protocol::RecordedNode*>& nodes);
  /// Has CUPTI deliver its finished records now and then, because the program may be killed.
  void collect() { tracer_.flush_now_and_then(); }

  void on_clone(CUgraphNode original, CUgraphNode clone) override;
  void on_destruction(CUgraphNode node) override;
  void on_kernel(std::uint64_t node_id, std::uint64_t start, std::uint64_t end) override;

 private:
  CuptiTracer& tracer_;
  /// Never held during a call to the driver or CUPTI, because such a call may wait for a callback.
  std::mutex mutex_;
  std::unordered_map<std::uint64_t, protocol::RecordedNode*> by_id_;
};

}  // namespace graphbench::tap
