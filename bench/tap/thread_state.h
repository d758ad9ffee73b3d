#pragma once

#include "bench/tap/driver_call.h"

namespace graphbench::tap {

/// What a thread remembers of a graph that it has launched.
struct KnownGraph {
  CUgraphExec executable = nullptr;
  std::uint32_t number = 0;
  std::uint32_t plain_launches_left = 0;
  /// The count of instantiations at which all this was true.
  std::uint32_t generation = 0;
  /// 0 for the graph's first, which is no ordinary step.
  Nanoseconds last_launch = 0;

  [[nodiscard]] Nanoseconds step_to(Nanoseconds began) const {
    return last_launch != 0 ? began - last_launch : 0;
  }
};

/// Most launches are *plain*: they need no lock and no search, and only join the thread's list.
/// After a wait for the GPU the caches are cold, so each page that a launch touches costs time.
struct ThreadState {
  /// Calls that come meanwhile are a profiler's, and not the program's.
  bool is_in_tap = false;
  protocol::ThreadLog* log = nullptr;
  std::array<KnownGraph, 128> known_graphs;

  /// The one place for this graph, which may hold another.
  KnownGraph& known_graph(CUgraphExec executable) {
    return known_graphs[(reinterpret_cast<Word>(executable) * 0x9e3779b97f4a7c15 >> 40) %
                        known_graphs.size()];
  }

  /// Null unless the next launch of this graph can be plain.
  KnownGraph* find_plain_launch(CUgraphExec executable, std::uint32_t generation) {
    KnownGraph& graph = known_graph(executable);
    const bool is_plain = graph.plain_launches_left > 0 && graph.executable == executable &&
                          graph.generation == generation && !is_in_tap &&
                          log->pending_count < log->pending.size();
    return is_plain ? &graph : nullptr;
  }

  CUresult launch_plainly(KnownGraph& graph, const DriverCall& call) {
    is_in_tap = true;
    log->last_graph = graph.number;
    log->last_graph_call = Call::launch;
    const Nanoseconds began = log->began = log->last_graph_call_began = monotonic_now();
    log->in_flight = Call::launch;
    const CUresult result = call.pass_on();
    const Nanoseconds ended = monotonic_now();
    log->in_flight = Call::none;
    is_in_tap = false;
    if (result != CUDA_SUCCESS) return result;
    log->pending[log->pending_count] = {graph.number, static_cast<float>(ended - began),
                                        static_cast<float>(graph.step_to(began))};
    std::atomic_signal_fence(std::memory_order_release);
    ++log->pending_count;
    --graph.plain_launches_left;
    graph.last_launch = began;
    return result;
  }
};

}  // namespace graphbench::tap
