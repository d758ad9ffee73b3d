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
  /// With `keeps_builds_apart`, each is a graph of its own and has the tap's number.
  explicit GraphBuilds(bool keeps_builds_apart) : keeps_builds_apart_(keeps_builds_apart) {}

  void add_content(std::uint64_t hash, GraphContent content);
  /// Of any kind. Calls that failed count too.
  void add(const TraceEvent& event, bool has_own_profiler);
  /// Of an executable graph, or an empty one if it is not known.
  [[nodiscard]] const GraphContent& graph_of(std::uint64_t executable) const;
  /// Of the graph that an event concerns, once it has been added. 0 if there is none.
  [[nodiscard]] std::uint64_t content_of(const TraceEvent& event) const;
  /// True if it is not known.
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
    /// 0 until the second, since the time after the first is no usual interval.
    Nanoseconds last_launch = 0;
    Nanoseconds in_updates = 0;
    bool is_destroyed = false;
  };

  struct Capture {
    Nanoseconds time = 0;
    GraphSummary figures;
  };

  /// The pool's if the handle is not known.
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
  /// The start of each, by its stream.
  std::unordered_map<std::uint64_t, Nanoseconds> open_captures_;
  /// By graph, until that is used.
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
