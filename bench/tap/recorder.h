#pragma once

#include "bench/tap/driver_call.h"
#include "bench/tap/graph_reader.h"
#include "bench/tap/kernel_times.h"
#include "bench/tap/trace_writer.h"
#include "support/mapped_file.h"

namespace graphbench::tap {

/// Keeps a file for each of the program's graphs, for `graphbench record`. It is told only of calls
/// that succeeded, and knows graphs by their numbers. Any thread may call it. An error never
/// reaches the program, and only leaves that graph with no complete file.
class Recorder {
 public:
  Recorder(std::string folder, TraceWriter& trace, Conditionals& conditionals)
      : folder_(std::move(folder)), trace_(trace), reader_(conditionals) {}

  /// Call this before any graph is made.
  void take_kernel_times(CuptiTracer& tracer) { kernel_times_.emplace(tracer); }

  /// With `may_repeat` it also times a few more instantiations, because a program's first one is
  /// slower than those of a replay.
  void note_instantiation(std::uint32_t number, const DriverCall& call, bool may_repeat);
  void note_update(std::uint32_t number, const DriverCall& call);
  void note_wait();
  void note_destruction(std::uint32_t number);

 private:
  using NodesByHandle = std::unordered_map<CUgraphNode, protocol::RecordedNode*>;

  struct Entry {
    /// The file stays mapped even after its graph is destroyed, because CUPTI's records come late.
    std::unique_ptr<MappedFile> file;
    NodesByHandle nodes;

    [[nodiscard]] protocol::RecordedGraph& graph() const {
      return *file->as<protocol::RecordedGraph>();
    }
  };

  [[nodiscard]] Entry write(std::uint32_t number, const ReadGraph& read) const;

  std::string folder_;
  TraceWriter& trace_;
  GraphReader reader_;
  std::optional<KernelTimes> kernel_times_;
  std::mutex mutex_;
  std::map<std::uint32_t, Entry> entries_;
};

}  // namespace graphbench::tap
