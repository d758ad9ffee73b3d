#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "bench/cupti/cupti.h"
#include "model/driver_functions.h"
#include "model/profiler_state.h"

namespace graphbench {

struct RecordCounts {
  std::uint64_t kernels = 0;
  std::uint64_t graphs = 0;
  std::uint64_t api_calls = 0;
  std::uint64_t dropped = 0;

  RecordCounts& operator+=(const RecordCounts& more);
};

/// What is recorded besides API calls. With `callbacks` only API calls are seen, through CUPTI's
/// callback API.
enum class Tracing { kernels, graphs, callbacks };

Tracing tracing_of(ProfilerState state);

/// Where the threads that call CUDA put their records.
enum class Buffers { per_thread_if_possible, per_thread, shared };

/// Learns which graph nodes ran when. CUPTI calls it, on any thread, until the process ends.
class GraphKernelObserver {
 public:
  virtual ~GraphKernelObserver() = default;
  virtual void on_clone(CUgraphNode original, CUgraphNode clone) = 0;
  virtual void on_destruction(CUgraphNode node) = 0;
  /// The times are in nanoseconds.
  virtual void on_kernel(std::uint64_t node_id, std::uint64_t start, std::uint64_t end) = 0;
};

/// A kernel, a copy, a memset or a graph that the GPU has run.
struct WorkRecord {
  Call call = Call::none;
  std::uint64_t took = 0;
  /// A kernel's blocks, or a copy's bytes.
  std::uint64_t size = 0;
  const char* name = nullptr;
  std::uint32_t graph = 0;
  /// If the record is of one kernel inside `graph`, this is the correlation id of the graph's
  /// launch. Otherwise it is 0.
  std::uint32_t part_of = 0;
};

/// CUPTI calls it, on any thread, until the process ends.
class WorkObserver {
 public:
  virtual ~WorkObserver() = default;
  virtual void on_work(const WorkRecord& record) = 0;
};

/// Traces through CUPTI as PyTorch's profiler does, and only counts the records. CUPTI serves one
/// client, so a process has one of these.
class CuptiTracer {
 public:
  CuptiTracer(Cupti cupti, Tracing tracing);

  /// May be called again after finalizing.
  void start(Buffers buffers);
  /// Disables tracing, but leaves CUPTI attached to the driver.
  void stop();
  /// Detaches CUPTI. The device must be idle and the records flushed.
  void finalize();
  /// Like finalize(), but from the exit callback of a runtime call, as PyTorch does it.
  void finalize_in_callback(void (*make_runtime_call)());

  /// Finalizes with a callback subscribed to the domain of `make_call`. Throws FailureError unless
  /// the callback sees a call before finalizing and none after. Returns how many calls it saw.
  std::uint64_t finalize_with_proof(CUpti_CallbackDomain domain, void (*make_call)());
  /// Call this after finalize_with_proof(). It throws FailureError if the callback has seen another
  /// call since. It calls nothing in CUPTI, because that would attach CUPTI again.
  static void check_detached();

  [[nodiscard]] bool has_other_subscriber() const;

  /// Reports the kernels of graphs to the observer. The tracer must be tracing kernels.
  void observe(GraphKernelObserver& observer);
  /// Returns the id by which a kernel's record names the node.
  [[nodiscard]] std::optional<std::uint64_t> node_id(CUgraphNode node) const;
  /// Reports the GPU's work to the observer. A tracer of kernels reports only kernels. A tracer of
  /// graphs also turns on the records of kernels, copies and memsets.
  void observe_work(WorkObserver& observer);
  /// Returns the id by which a WorkRecord names the graph, or nothing before CUPTI 12.3.
  [[nodiscard]] std::optional<std::uint32_t> graph_id(CUgraphExec executable) const;
  /// Has CUPTI deliver the records of finished work, at most every 200 ms, and returns whether it
  /// did. It needs observe() or observe_work() first. Any error is left for take_records() to
  /// throw.
  bool flush_now_and_then();

  /// Flushes, and returns what arrived since the last call. The device must be idle.
  RecordCounts take_records();

  [[nodiscard]] std::map<std::string, std::string> facts() const;

 private:
  void choose_buffers(Buffers buffers);
  void subscribe(CUpti_CallbackFunc callback, std::initializer_list<CUpti_CallbackDomain> domains);

  Cupti cupti_;
  Tracing tracing_;
  std::uint32_t version_ = 0;
  std::optional<bool> has_per_thread_buffers_;
  CUptiResult (*get_node_id_)(CUgraphNode, std::uint64_t*) = nullptr;
  CUptiResult (*get_graph_id_)(CUgraphExec, std::uint32_t*) = nullptr;
  CUptiResult (*flush_all_)(std::uint32_t) = nullptr;
};

}  // namespace graphbench
