#include "bench/tap/graphs.h"

#include "bench/tap/real_driver.h"

namespace graphbench::tap {
namespace {

using protocol::GraphLog;
using NodeCounts = decltype(GraphLog::nodes);

/// The driver owns the bodies of conditional nodes, so nothing says when their captures are gone.
constexpr std::size_t kMostCaptured = 4096;

constexpr std::uint64_t kFirstSampledLaunch = 3;

/// Each thread's own stream has the same handle.
const void* capture_key(CUstream stream) {
  thread_local const char own_stream = 0;
  return stream == CU_STREAM_PER_THREAD ? static_cast<const void*>(&own_stream) : stream;
}

std::optional<Memory> growth(std::optional<Memory> before, std::optional<Memory> after) {
  if (!before || !after) return std::nullopt;
  return Memory{after->device - before->device, after->host - before->host};
}

void add_growth(std::optional<Memory> grown, GraphLog& entry) {
  if (!grown) return;
  entry.has_memory = true;
  entry.device_bytes += grown->device;
  entry.host_bytes += grown->host;
}

/// With the nodes of child graphs. The driver has no call that gives a conditional node's bodies.
void count_nodes(CUgraph graph, NodeCounts& counts) {
  std::size_t size = 0;
  if (GRAPHBENCH_REAL(cuGraphGetNodes, graph, nullptr, &size) != CUDA_SUCCESS || size == 0) return;
  std::vector<CUgraphNode> nodes(size);
  if (GRAPHBENCH_REAL(cuGraphGetNodes, graph, nodes.data(), &size) != CUDA_SUCCESS) return;
  for (CUgraphNode node : nodes) {
    CUgraphNodeType type{};
    const bool is_known = GRAPHBENCH_REAL(cuGraphNodeGetType, node, &type) == CUDA_SUCCESS &&
                          static_cast<std::size_t>(type) < counts.size();
    ++(is_known ? counts[type] : counts.back());
    CUgraph child = nullptr;
    if (type == CU_GRAPH_NODE_TYPE_GRAPH &&
        GRAPHBENCH_REAL(cuGraphChildGraphNodeGetGraph, node, &child) == CUDA_SUCCESS)
      count_nodes(child, counts);
  }
}

}  // namespace

std::optional<Memory> Memory::now() {
  const RelaxedCaptureMode relaxed;
  std::size_t free = 0;
  std::size_t total = 0;
  const std::optional<std::int64_t> host = resident_bytes();
  if (!host || !relaxed.is_set() || GRAPHBENCH_REAL(cuMemGetInfo_v2, &free, &total) != CUDA_SUCCESS)
    return std::nullopt;
  return Memory{static_cast<std::int64_t>(total - free), *host};
}

void Graphs::begin_capture(CUstream stream, Nanoseconds began, std::optional<Memory> in_use) {
  const std::scoped_lock lock(mutex_);
  open_captures_[capture_key(stream)] = {began, in_use};
  is_capturing_ = true;
}

void Graphs::end_capture(CUstream stream, CUgraph graph, Nanoseconds ended,
                         std::optional<Memory> in_use) {
  const std::scoped_lock lock(mutex_);
  const auto open = open_captures_.extract(capture_key(stream));
  is_capturing_ = !open_captures_.empty();
  if (!open || graph == nullptr) return;
  log_->captures.add(ended - open.mapped().time);
  if (captured_.size() == kMostCaptured) captured_.erase(captured_.begin());
  // Several captures may add to one graph.
  Capture& capture = captured_[graph];
  capture.time += ended - open.mapped().time;
  if (const std::optional<Memory> grown = growth(open.mapped().memory, in_use)) {
    const Memory earlier = capture.memory.value_or(Memory());
    capture.memory = {earlier.device + grown->device, earlier.host + grown->host};
  }
}

void Graphs::take_capture(CUgraph graph, GraphLog& entry) {
  if (const auto capture = captured_.extract(graph)) {
    entry.capture.add(capture.mapped().time);
    add_growth(capture.mapped().memory, entry);
  }
}

std::uint32_t Graphs::add(CUgraphExec executable, CUgraph graph, Nanoseconds took) {
  NodeCounts nodes{};
  if (log_->graph_count < protocol::ProcessLog::kMostGraphs) count_nodes(graph, nodes);
  const std::scoped_lock lock(mutex_);
  const std::uint32_t number = next_number(log_, log_->graphs, log_->graph_count);
  GraphLog& entry = log_->graphs[number];
  executables_[executable] = {number, entry.launches + kFirstSampledLaunch};
  if (number != 0) entry.nodes = nodes;
  take_capture(graph, entry);
  entry.instantiate.add(took);
  return number;
}

std::uint32_t Graphs::number_of(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  const auto found = executables_.find(executable);
  return found != executables_.end() ? found->second.number : 0;
}

void Graphs::add_update(std::uint32_t number, CUgraph graph, Nanoseconds took) {
  const std::scoped_lock lock(mutex_);
  take_capture(graph, log_->graphs[number]);
  log_->graphs[number].update.add(took);
}

// A sample costs the program tens of microseconds. A few come early, for short programs, and the
// rest are rare. Their period is a prime, so that it keeps step with no pattern of the program's.
Graphs::Launch Graphs::begin_launch(CUgraphExec executable, protocol::ThreadLog& thread) {
  constexpr std::uint64_t kPeriod = 509;
  const std::scoped_lock lock(mutex_);
  log_->add_pending_launches(thread);
  const auto found = executables_.find(executable);
  if (found == executables_.end()) return {};
  Executable& known = found->second;
  if (!std::exchange(known.has_been_launched, true)) return {known.number, true};
  const std::uint64_t launch = log_->graphs[known.number].launches + 1;
  const bool is_due = launch >= known.next_sample;
  if (is_due) known.next_sample = launch + std::min(2 * launch, kPeriod);
  return {known.number, false, is_due && !is_capturing_,
          static_cast<std::uint32_t>(known.next_sample - launch - 1)};
}

void Graphs::note_last_launch(std::uint32_t number, Nanoseconds began) {
  const std::scoped_lock lock(mutex_);
  last_launches_.at(number) = std::max(last_launches_.at(number), began);
}

void Graphs::end_launch(const Launch& launch, Nanoseconds began, Nanoseconds took) {
  const std::scoped_lock lock(mutex_);
  const Nanoseconds last =
      std::exchange(last_launches_.at(launch.number), launch.is_first ? 0 : began);
  // The graphs past the limit share a number, so the last launch may have been another's.
  const Nanoseconds step = last != 0 && launch.number != 0 ? began - last : 0;
  // The event before a sampled launch changes what the call costs.
  if (!launch.is_first && !launch.is_sampled)
    return log_->add_launch({launch.number, static_cast<float>(took), static_cast<float>(step)});
  GraphLog& entry = log_->graphs[launch.number];
  ++entry.launches;
  if (launch.is_first) entry.first_launch.add(took);
  if (step > 0) entry.step.add(step);
}

void Graphs::add_device_time(std::uint32_t number, Nanoseconds took) {
  const std::scoped_lock lock(mutex_);
  log_->graphs[number].device_time.add(took);
}

void Graphs::add_memory(std::uint32_t number, std::optional<Memory> before,
                        std::optional<Memory> after) {
  const std::scoped_lock lock(mutex_);
  add_growth(growth(before, after), log_->graphs[number]);
}

void Graphs::forget(CUgraph graph) {
  const std::scoped_lock lock(mutex_);
  captured_.erase(graph);
}

void Graphs::forget(CUgraphExec executable) {
  const std::scoped_lock lock(mutex_);
  executables_.erase(executable);
}

void Graphs::note_own_profiler(protocol::ThreadLog& thread) {
  const std::scoped_lock lock(mutex_);
  if (std::exchange(log_->has_own_profiler, true)) return;
  log_->add_pending_launches(thread);
  for (GraphLog& entry : std::span(log_->graphs).first(1 + log_->graph_count)) {
    entry.calls_before_profiler = entry.latest_calls;
    entry.count_before_profiler = entry.launch_call.count;
  }
}

}  // namespace graphbench::tap
