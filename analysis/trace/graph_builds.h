#pragma once

#include <unordered_map>

#include "analysis/trace/graph_content.h"
#include "analysis/trace/summary.h"

namespace graphbench::trace {

/// Follows the lives of a process's graphs. A *build* is one instantiation. It is a *rebuild* of an
/// earlier graph if their content is equal, and that one has been destroyed or is launched no more.
/// Equal graphs that are in use together stay apart.
class GraphBuilds {
 public:
  /// With `keeps_builds_apart`, no rebuilds are merged, and each build keeps the tap's number.
  explicit GraphBuilds(bool keeps_builds_apart) : keeps_builds_apart_(keeps_builds_apart) {}

  void add_content(std::uint64_t hash, GraphContent content);
  /// Takes an event of any kind, including a call that failed.
  void add(const TraceEvent& event, bool has_own_profiler);
  /// Returns the content of an executable graph, which is empty if the handle is not known.
  [[nodiscard]] const GraphContent& graph_of(std::uint64_t executable) const;
  /// Returns the content hash of the graph that an event concerns, or 0. Call add() on the event
  /// first.
  [[nodiscard]] std::uint64_t content_of(const TraceEvent& event) const;
  /// An executable graph that is not known counts as launched.
  [[nodiscard]] bool was_launched(std::uint64_t executable) const;

  /// Fills in the captures, the graphs, their contents and the last graph call.
  void finish(ProcessSummary& summary);

 private:
  struct Build {
    GraphSummary figures;
    std::uint64_t content = 0;
    Nanoseconds built = 0;
    /// Its last launch, or else when it was built.
    Nanoseconds last_used = 0;
    /// When it was last launched. This stays 0 until the second launch, because the time after the
    /// first is not a usual interval.
    Nanoseconds last_launch = 0;
    Nanoseconds in_updates = 0;
    bool is_destroyed = false;
  };

  struct Capture {
    Nanoseconds time = 0;
    GraphSummary figures;
  };

  /// Returns the tap's number of the build. An unknown handle gives 0, for which build() gives
  /// `pool_`.
  [[nodiscard]] std::uint32_t number_of(std::uint64_t executable) const;
  Build& build(std::uint32_t number);
  void end_capture(const TraceEvent& event);
  void take_capture(std::uint64_t graph, GraphSummary& figures);
  void instantiate(const TraceEvent& event);
  void launch(const TraceEvent& event, bool has_own_profiler);
  void update(const TraceEvent& event);
  void destroy(std::uint64_t executable, Nanoseconds moment);
  void add_memory(const TraceEvent& event);
  /// Until `is_final`, a graph that has not been destroyed may still be launched.
  void merge_rebuilds(bool is_final);
  void pool_past_limit(bool is_final);

  bool keeps_builds_apart_;
  std::unordered_map<std::uint64_t, GraphContent> contents_;
  /// When each open capture began, by its stream.
  std::unordered_map<std::uint64_t, Nanoseconds> open_captures_;
  /// The finished captures by their graphs, until an instantiation or an update takes them.
  std::map<std::uint64_t, Capture> captured_;
  Durations captures_;
  /// By the tap's number.
  std::map<std::uint32_t, Build> builds_;
  std::unordered_map<std::uint64_t, std::uint32_t> numbers_by_executable_;
  Build pool_;
  std::size_t merges_at_ = 2 * kMostGraphs;
  TraceEvent last_call_;
  std::uint32_t last_number_ = 0;
};

}  // namespace graphbench::trace
