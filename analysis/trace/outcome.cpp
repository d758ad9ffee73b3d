#include "analysis/trace/outcome.h"

#include <fmt/format.h>

#include <algorithm>
#include <csignal>

#include "analysis/trace/start.h"
#include "model/phases.h"
#include "model/profiler_state.h"
#include "model/proof.h"
#include "support/display.h"
#include "support/signal_name.h"
#include "support/strings.h"

namespace graphbench::trace {
namespace {

bool has_crashed(const ProcessSummary& process) {
  // A handler of the program's may have recovered from the signal by a jump, and never returned.
  return process.signal != 0 && process.signal != SIGTERM &&
         process.exit_began <= process.signal_came;
}

/// When one rank fails, a launcher ends the others. So the rank with the most serious sign of
/// trouble is taken to be the one that failed.
const Rank& likeliest_culprit(const std::vector<Rank>& ranks) {
  return *std::ranges::max_element(ranks, {}, [](const Rank& rank) {
    const ProcessSummary& process = *rank.process;
    return std::tuple(process.fault != 0, has_crashed(process), process.exit_began == 0,
                      process.signal == 0, !process.in_flight.empty(),
                      -process.last_graph_call.began);
  });
}

std::uint64_t least_graph_records(const ProcessSummary& process, bool traces_graphs) {
  std::uint64_t records = 0;
  for (const GraphSummary& graph : process.graphs) {
    // An update may have disabled nodes, which then leave no record.
    const std::uint32_t kernels = graph.nodes[0];
    const bool counts_nodes = !traces_graphs && graph.update.count() == 0;
    records += graph.launches * (counts_nodes ? kernels : std::min(kernels, 1U));
  }
  return records;
}

std::string phase_of_failure(const ProcessSummary& process) {
  const std::string phase = startup_phase_at_end(process);
  const TraceEvent* call = process.find_in_flight(is_graph_call);
  return phase == kRestPhase && call != nullptr ? phase_of(call->call()) : phase;
}

std::optional<Failure> find_death(const ProcessSummary& process, const Kills& kills) {
  constexpr Nanoseconds kLongestUsualCall = kSecond;
  if (has_crashed(process)) return Failure{Failure::Kind::crash, signal_name(process.signal)};
  if (process.exit_began != 0 ||
      (kills.is_stopped && !kills.ended_before_stop.contains(process.pid)))
    return std::nullopt;
  const bool was_left = std::ranges::count(kills.pids, process.pid) > 0;
  for (const auto& [call, is_on_main_thread] : process.in_flight) {
    if (process.signal == 0 && !was_left) {
      // Another thread may be in a call while the main one leaves by _exit, as Python's workers do.
      if (is_on_main_thread) return Failure{Failure::Kind::crash, "died in a CUDA call"};
      continue;
    }
    const Nanoseconds lasted = (process.signal != 0 ? process.signal_came : kills.at) - call.began;
    if (lasted > kLongestUsualCall) {
      return Failure{Failure::Kind::timeout,
                     fmt::format("a process was ended after {} in one call",
                                 duration_text(static_cast<double>(lasted)))};
    }
  }
  return std::nullopt;
}

}  // namespace

std::optional<Failure> find_hidden_death(const std::vector<ProcessSummary>& processes,
                                         const Kills& kills) {
  for (const ProcessSummary& process : processes) {
    if (process.driver_entered.wall == 0) continue;
    if (std::optional<Failure> death = find_death(process, kills)) return death;
  }
  return std::nullopt;
}

std::string lost_events_text(const std::vector<ProcessSummary>& processes) {
  std::uint64_t lost = 0;
  for (const ProcessSummary& process : processes) lost += process.lost;
  if (lost == 0) return "";
  return fmt::format(
      "the trace lacks {}: they came faster than graphbench could read them, or the program "
      "overwrote them",
      counted(lost, "event"));
}

std::optional<Failure> explain_failure(std::optional<Failure> failure,
                                       const std::vector<Rank>& ranks) {
  if (ranks.empty()) return failure ? failure->in_phase(kBeforeDriverPhase) : failure;
  const ProcessSummary& process = *likeliest_culprit(ranks).process;
  const int error = process.fault != 0 ? process.fault : process.start_error;
  if (error != 0 && (failure ? failure->kind == Failure::Kind::exit : process.fault != 0)) {
    failure = Failure{Failure::Kind::error,
                      fmt::format("CUDA error {}, and the program ended with {}", error,
                                  failure ? failure->detail : "status 0"),
                      error};
  } else if (!failure) {
    return std::nullopt;
  } else if (error != 0) {
    failure->cuda_error = error;
  }
  const bool is_in_exit = process.exit_began > 0 && (failure->kind == Failure::Kind::crash ||
                                                     failure->kind == Failure::Kind::timeout);
  return failure->in_phase(is_in_exit ? kExitPhase : phase_of_failure(process));
}

std::string last_calls_text(const std::vector<Rank>& ranks) {
  static const std::map<Call, const char*> calls = {{Call::begin_capture, "the start of a capture"},
                                                    {Call::end_capture, "the end of a capture"},
                                                    {Call::instantiate, "an instantiation"},
                                                    {Call::upload, "an upload"},
                                                    {Call::launch, "a launch"},
                                                    {Call::update, "an update"},
                                                    {Call::destroy_graph, "a destruction"},
                                                    {Call::destroy_executable, "a destruction"}};
  if (ranks.empty()) return "";
  const Rank& rank = likeliest_culprit(ranks);
  const ProcessSummary& process = *rank.process;
  const std::string whose = ranks.size() > 1 ? fmt::format(" of rank {}", rank.number) : "";
  std::string text;
  if (const TraceEvent* other =
          process.find_in_flight([](Call call) { return call >= Call::kernel; }))
    text = fmt::format("; a {}{} was in flight", other->info().name, whose);
  const TraceEvent* in_flight = process.find_in_flight(is_graph_call);
  const Call last = (in_flight != nullptr ? *in_flight : process.last_graph_call).call();
  if (!calls.contains(last)) return text;
  return fmt::format("{}; the last graph call{} was {}{}, which {}", text, whose, calls.at(last),
                     process.last_graph != 0 ? fmt::format(" of graph {}", process.last_graph) : "",
                     in_flight != nullptr ? "was in flight" : "had returned");
}

Counters proof_counters(const std::vector<Rank>& ranks, const std::string& state) {
  const bool traces_graphs = state == kCuptiGraph || state == kNsysGraph;
  const bool runs_marker = state == kCuptiStopped || state == kCuptiFinalized;
  Counters counters;
  const auto add = [&](const std::string& name, std::uint64_t count) {
    counters[name] += static_cast<double>(count);
  };
  const std::string expected = kExpectedPrefix;
  for (const Rank& rank : ranks) {
    const ProcessSummary& process = *rank.process;
    const bool is_attached = process.notes.contains(kAttachedNote);
    if (is_nsys_state(state)) {
      add(expected + kKernelRecords, process.has_context() ? 1 : 0);
    } else if (is_attached) {
      add(expected + kApiRecords, 1);
      add(kApiRecords, process.count_in(kApiRecords));
    }
    if (!is_attached || state == kCuptiCallbacks) continue;
    add(kDroppedRecords, process.count_in(kDroppedRecords));
    const std::string kind = traces_graphs ? kGraphRecords : kKernelRecords;
    add(kind, process.count_in(kind));
    if (runs_marker) add(expected + kind, 1);
    if (process.notes.contains(kFinalCountsNote))
      add(expected + kind, least_graph_records(process, traces_graphs));
  }
  return counters;
}

std::optional<Failure> find_unproven_state(const std::vector<Rank>& ranks, const std::string& state,
                                           bool has_failed) {
  bool has_attached = false;
  for (const Rank& rank : ranks) {
    const ProcessSummary& process = *rank.process;
    const bool is_attached = process.notes.contains(kAttachedNote);
    const bool is_unsupported = process.notes.contains(kUnsupportedStateNote);
    const std::string problem =
        value_in(process.notes, is_unsupported ? kUnsupportedStateNote : kFailedStateNote);
    has_attached |= is_attached;
    // After a fault every call fails, the profiler's too.
    if (problem.empty() || process.fault != 0) continue;
    // If the program failed with the profiler attached, that failure is the one to report.
    if (has_failed && is_attached) continue;
    return Failure{is_unsupported ? Failure::Kind::unsupported : Failure::Kind::unproven, problem};
  }
  if (!is_cupti_state(state) || has_failed) return std::nullopt;
  if (!has_attached) {
    return Failure{Failure::Kind::unsupported,
                   state == kCuptiLate ? "the program launches no graph, at which to attach"
                                       : "the program makes no context, in which to attach"};
  }
  const bool has_context = ranks.front().process->has_context();
  const auto shortfall = find_shortfall(proof_counters(ranks, state));
  if (!shortfall || !has_context) return std::nullopt;
  return Failure{Failure::Kind::unproven, "CUPTI was attached but " + *shortfall};
}

}  // namespace graphbench::trace
