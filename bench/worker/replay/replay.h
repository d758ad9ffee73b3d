#pragma once

#include "bench/worker/replay/graph_builder.h"

namespace graphbench::worker {

/// The life of one skeleton's graph, step by step. Nothing may be running when a part is destroyed.
class Replay {
 public:
  Replay(StandInNodes stand_ins, const Stream& stream);
  Replay(const Replay&) = delete;
  Replay& operator=(const Replay&) = delete;
  ~Replay() { destroy_graph(); }

  void build() { built_ = builder_.build(0); }
  void instantiate();
  /// Builds and instantiates the graph, and builds the second graph that its updates may need.
  void prepare();
  /// Makes the program's updates, each time undoing the previous ones. Call prepare() first.
  void update();
  /// Calls update() if the program updates the graph before most of its launches.
  void update_if_usual() {
    if (skeleton().is_updated_often) update();
  }
  void launch();

  void destroy_exec();
  /// Destroys the executable graph too.
  void destroy_graph();
  /// Leaves the executable graph to the end of the process, and returns it.
  cudaGraphExec_t abandon_exec() { return exec_.release(); }

  [[nodiscard]] const Skeleton& skeleton() const { return builder_.skeleton(); }
  [[nodiscard]] unsigned adapted_nodes() const { return builder_.adapted_nodes(); }
  [[nodiscard]] unsigned launches() const { return launches_; }

 private:
  GraphBuilder builder_;
  const Stream& stream_;
  std::vector<std::uint32_t> changed_nodes_;
  bool needs_tagged_graph_ = false;
  BuiltGraph built_;
  BuiltGraph tagged_;
  GraphExec exec_;
  unsigned tag_ = 0;
  bool holds_allocations_ = false;
  unsigned launches_ = 0;
};

}  // namespace graphbench::worker
