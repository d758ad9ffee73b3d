#pragma once

#include <optional>

#include "analysis/trace/call_spans.h"
#include "analysis/trace/counts.h"
#include "analysis/trace/durations.h"
#include "analysis/trace/graph_content.h"
#include "model/result.h"
#include "model/trace.h"

/// What is left of a process's trace once it has been reduced.
namespace graphbench::trace {

/// One graph, however often it was built.
struct GraphSummary {
  /// From 1, or 0 for the pool of those that have no rows of their own.
  int number = 0;
  GraphIdentity identity;
  NodeCounts nodes{};
  /// When it was first built. The pool keeps INT64_MAX.
  Nanoseconds first_built = INT64_MAX;

  Durations capture;
  Durations instantiate;
  /// The extra instantiations that the tap makes and times for a recording.
  Durations repeated_instantiation;
  Durations first_launch;
  Durations launch_call;
  Durations update;
  /// For each launch that followed updates, the total time of those updates.
  Durations updates_of_a_launch;
  Durations device_time;
  /// From the start of one launch call to the start of the next.
  Durations interval;
  std::uint64_t launches = 0;
  std::uint64_t failed_updates = 0;

  bool has_memory = false;
  double device_bytes = 0;
  double host_bytes = 0;

  static constexpr std::size_t kLatestCalls = 16;
  /// The latest launch calls before the program attached a CUPTI of its own, and after that.
  std::vector<double> calls_before_profiler;
  std::vector<double> calls_after_profiler;

  /// Takes in the figures of a later build.
  void add(const GraphSummary& later);
};

/// The steady phase, from the start of the first step until the last step's work has ended.
struct Steps {
  Nanoseconds began = 0;
  Nanoseconds ended = 0;
  std::uint64_t count = 0;
  /// When each step began. If there are very many steps, only the latest are kept.
  std::vector<Nanoseconds> starts;

  [[nodiscard]] double mean() const {
    return static_cast<double>(ended - began) / static_cast<double>(count);
  }
};

struct CallInFlight {
  ThreadEvent event;
  /// A process can end normally while another thread is in a call, but not while its main one is.
  bool is_on_main_thread = false;
};

/// How far a process has come. It can be read while the process runs.
struct Progress {
  /// The entry to the first cuInit, the first context, and the start of exit(). Zero until then.
  Clocks driver_entered;
  Nanoseconds context_made = 0;
  Nanoseconds exit_began = 0;
  Nanoseconds last_startup_call = 0;
  /// The time of each phase of the start. Where phases overlap, the earlier phase gets the time.
  std::map<Call, Clocks> phases;
  /// The CUDA error of cuInit or, while there is no context, of the last try to make one.
  int start_error = 0;
  Call failed_start = Call::none;
  /// The first error that ruins a context.
  int fault = 0;
  bool has_own_profiler = false;

  [[nodiscard]] bool has_context() const { return context_made != 0; }
  [[nodiscard]] Nanoseconds time_in(Call phase) const {
    return phases.contains(phase) ? phases.at(phase).wall : 0;
  }
};

/// What the trace's file says beside its events and notes.
struct ProcessState {
  int pid = 0;
  std::vector<CallInFlight> in_flight;
  /// A signal that was about to end the process, and when.
  int signal = 0;
  Nanoseconds signal_came = 0;
  /// Events and notes that were dropped, or that the program overwrote.
  std::uint64_t lost = 0;
  /// How often the process has forked since its cuInit.
  std::uint32_t forks = 0;
};

struct ProcessSummary : Progress, ProcessState {
  /// The rank from a launcher's variable, or -1.
  int rank = -1;
  Context facts;
  /// The notes that no other member holds.
  Context notes;
  std::uint64_t modules = 0;
  std::uint64_t module_bytes = 0;

  /// The counts of the whole run. That of live graphs is the most at any launch, or at the end.
  Counts counts;
  /// Every capture, whether or not its graph was instantiated.
  Durations captures;
  /// The graphs in the order in which they were first built, and then the pool if it is not empty.
  std::vector<GraphSummary> graphs;
  /// The last graph call that returned. `last_graph` is the number of its graph, or of the graph of
  /// a call still in flight.
  TraceEvent last_graph_call;
  int last_graph = 0;

  /// The NVTX ranges by name, in the order in which each name first ended.
  std::vector<std::pair<std::string, Durations>> ranges;
  bool has_unnamed_ranges = false;
  /// Nothing if the program has no loop, or never ended the range that marks its steps.
  std::optional<Steps> steps;
  /// A loop that comes before the steps and takes longer. It may be a part of the start, or the
  /// training before an evaluation.
  std::optional<Steps> earlier_loop;
  bool has_loop_before_ready = false;

  /// These two are keyed by the number of the graph's or the range's note.
  std::unordered_map<std::uint64_t, GraphContent> contents;
  std::unordered_map<std::uint64_t, std::size_t> range_places;
  /// These two stay empty unless ReducerOptions::keeps_calls is set.
  CallLog log;
  CallSpans spans;
  WorkTimes work_times;

  /// The number in a note, or 0.
  [[nodiscard]] std::uint64_t count_in(const std::string& note) const;
  /// Returns a call of a wanted kind that the process is in, or died in. Null if there is none.
  [[nodiscard]] const TraceEvent* find_in_flight(bool (*is_wanted)(Call)) const;
};

/// One process of a user's program that did work for the GPU.
struct Rank {
  int number = 0;
  const ProcessSummary* process = nullptr;
};

/// The ranks are the processes that made a context or, if none did, those that called cuInit. So a
/// launcher that only counts the GPUs is not a rank.
std::vector<Rank> find_ranks(const std::vector<ProcessSummary>& processes);

/// The life of the command that started those processes.
struct CommandSpan {
  int pid = 0;
  Clocks began;
  Clocks ended;
  /// When it said that it was ready, or began to listen for its client. Otherwise 0.
  Nanoseconds ready = 0;
};

}  // namespace graphbench::trace
