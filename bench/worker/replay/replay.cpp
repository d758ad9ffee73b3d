#include "bench/worker/replay/replay.h"

#include <utility>

namespace graphbench::worker {

Replay::Replay(StandInNodes stand_ins, const Stream& stream)
    : builder_(std::move(stand_ins), stream),
      stream_(stream),
      needs_tagged_graph_(skeleton().is_updated_whole) {
  for (std::uint32_t place = 0; place < skeleton().nodes.size(); ++place) {
    const SkeletonNode& node = skeleton().nodes[place];
    if (node.change == NodeChange::none) continue;
    changed_nodes_.push_back(place);
    needs_tagged_graph_ |= node.operation.kind == NodeKind::child;
  }
}

void Replay::instantiate() {
  // The program may free what its graph allocates between launches. A replay has CUDA do that, with
  // the auto-free flag.
  const auto flags = static_cast<unsigned long long>(
      skeleton().flags | (built_.allocations.empty() ? 0 : kAutoFreeFlag));
  tag_ = 0;
  if ((flags & kUploadFlag) == 0) {
    exec_ = worker::instantiate(built_.graph, flags);
    return;
  }
  cudaGraphInstantiateParams parameters{flags, stream_.get()};
  cudaGraphExec_t exec = nullptr;
  check(cudaGraphInstantiateWithParams(&exec, built_.graph.get(), &parameters),
        "cudaGraphInstantiateWithParams");
  exec_.reset(exec);
}

void Replay::prepare() {
  destroy_graph();
  build();
  if (needs_tagged_graph_) tagged_ = builder_.build(1);
  instantiate();
}

void Replay::update() {
  tag_ = 1 - tag_;
  const BuiltGraph& source = tag_ == 1 && needs_tagged_graph_ ? tagged_ : built_;
  if (skeleton().is_updated_whole) {
    cudaGraphExecUpdateResultInfo result{};
    check(cudaGraphExecUpdate(exec_.get(), source.graph.get(), &result), "cudaGraphExecUpdate");
  }
  for (const std::uint32_t place : changed_nodes_)
    builder_.update(exec_, built_, place, source, tag_);
}

void Replay::launch() {
  worker::launch(exec_, stream_);
  holds_allocations_ = true;
  ++launches_;
}

void Replay::destroy_exec() {
  exec_.reset();
  if (!std::exchange(holds_allocations_, false)) return;
  const bool is_tagged = tag_ == 1 && skeleton().is_updated_whole;
  for (const auto& allocation : (is_tagged ? tagged_ : built_).allocations)
    ReleaseDeviceMemory()(allocation.second);
}

void Replay::destroy_graph() {
  destroy_exec();
  built_ = {};
  tagged_ = {};
}

}  // namespace graphbench::worker
