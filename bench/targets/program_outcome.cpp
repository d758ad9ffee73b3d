#include "bench/targets/program_outcome.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/proof.h"

namespace graphbench::runner {
namespace {

using protocol::Call;
using protocol::ProcessLog;
using protocol::ThreadLog;

const ThreadLog& last_graph_caller(const ProcessLog& log) {
  return *std::ranges::max_element(log.threads, {}, [](const ThreadLog& thread) {
    return std::pair(is_graph_call(thread.in_flight), thread.last_graph_call_began);
  });
}

/// When one rank fails, a launcher ends the others. The one that failed has the gravest sign.
const Rank& likeliest_culprit(const std::vector<Rank>& ranks) {
  return *std::ranges::max_element(ranks, {}, [](const Rank& rank) {
    const ProcessLog& log = *rank.log;
    const ThreadLog& thread = last_graph_caller(log);
    return std::tuple(log.fault != 0, log.exit_began.wall == 0,
                      startup_call_in_flight(log) != nullptr || is_graph_call(thread.in_flight),
                      -thread.last_graph_call_began);
  });
}

std::uint64_t least_graph_records(const ProcessLog& log, bool traces_graphs) {
  std::uint64_t records = 0;
  for (const protocol::GraphLog& graph : graphs_of(log)) {
    // An update may have disabled nodes, which then leave no record.
    const std::uint32_t kernels = graph.nodes[0];
    const bool counts_nodes = !traces_graphs && graph.update.count == 0;
    records += graph.launches * (counts_nodes ? kernels : std::min(kernels, 1U));
  }
  return records;
}

std::string phase_of_failure(const ProcessLog& log) {
  const std::string phase = startup_phase_at_end(log);
  return phase != kRestPhase ? phase : phase_of(last_graph_caller(log).in_flight);
}

}  // namespace

std::optional<Failure> explain_failure(std::optional<Failure> failure,
                                       const std::vector<Rank>& ranks) {
  if (ranks.empty()) return failure ? failure->in_phase(kBeforeDriverPhase) : failure;
  const ProcessLog& log = *likeliest_culprit(ranks).log;
  const int error = log.fault != 0 ? log.fault : log.start_error;
  if (error != 0 && (failure ? failure->kind == Failure::Kind::exit : log.fault != 0)) {
    failure = Failure{Failure::Kind::error,
                      fmt::format("CUDA error {}, and the program ended with {}", error,
                                  failure ? failure->detail : "status 0"),
                      error};
  } else if (!failure) {
    return std::nullopt;
  } else if (error != 0) {
    failure->cuda_error = error;
  }
  const bool is_in_exit = log.exit_began.wall > 0 && (failure->kind == Failure::Kind::crash ||
                                                      failure->kind == Failure::Kind::timeout);
  return failure->in_phase(is_in_exit ? kExitPhase : phase_of_failure(log));
}

std::string last_graph_call_text(const std::vector<Rank>& ranks) {
  static const std::map<Call, const char*> calls = {{Call::begin_capture, "the start of a capture"},
                                                    {Call::end_capture, "the end of a capture"},
                                                    {Call::instantiate, "an instantiation"},
                                                    {Call::launch, "a launch"},
                                                    {Call::update, "an update"},
                                                    {Call::destroy_graph, "a destruction"},
                                                    {Call::destroy_executable, "a destruction"}};
  if (ranks.empty()) return "";
  const Rank& rank = likeliest_culprit(ranks);
  const ThreadLog& thread = last_graph_caller(*rank.log);
  if (!calls.contains(thread.last_graph_call)) return "";
  return fmt::format("; the last graph call{} was {}{}, which {}",
                     ranks.size() > 1 ? fmt::format(" of rank {}", rank.number) : "",
                     calls.at(thread.last_graph_call),
                     thread.last_graph != 0 ? fmt::format(" of graph {}", thread.last_graph) : "",
                     is_graph_call(thread.in_flight) ? "was in flight" : "had returned");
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
    const protocol::ProfilerLog& profiler = rank.log->profiler;
    if (is_nsys_state(state)) {
      add(expected + kKernelRecords, rank.log->has_context ? 1 : 0);
    } else if (profiler.has_attached) {
      add(expected + kApiRecords, 1);
      add(kApiRecords, profiler.api_records);
    }
    if (!profiler.has_attached || state == kCuptiCallbacks) continue;
    add(kDroppedRecords, profiler.dropped_records);
    const std::string kind = traces_graphs ? kGraphRecords : kKernelRecords;
    add(kind, traces_graphs ? profiler.graph_records : profiler.kernel_records);
    if (runs_marker) add(expected + kind, 1);
    if (profiler.is_final) add(expected + kind, least_graph_records(*rank.log, traces_graphs));
  }
  return counters;
}

std::optional<Failure> find_unproven_state(const std::vector<Rank>& ranks, const std::string& state,
                                           bool has_failed) {
  bool has_attached = false;
  for (const Rank& rank : ranks) {
    const protocol::ProfilerLog& profiler = rank.log->profiler;
    const std::string problem(profiler.problem.view());
    has_attached |= profiler.has_attached;
    // After a fault every call fails, the profiler's too.
    if (problem.empty() || rank.log->fault != 0) continue;
    // A crash under a profiler that was at work is the graver news.
    if (has_failed && profiler.has_attached) continue;
    return Failure{profiler.is_unsupported ? Failure::Kind::unsupported : Failure::Kind::unproven,
                   problem};
  }
  if (!is_cupti_state(state) || has_failed) return std::nullopt;
  if (!has_attached) {
    return Failure{Failure::Kind::unsupported,
                   state == kCuptiLate ? "the program launches no graph, at which to attach"
                                       : "the program makes no context, in which to attach"};
  }
  const bool has_context = ranks.front().log->has_context;
  const auto shortfall = find_shortfall(proof_counters(ranks, state));
  if (!shortfall || !has_context) return std::nullopt;
  return Failure{Failure::Kind::unproven, "CUPTI was attached but " + *shortfall};
}

}  // namespace graphbench::runner
