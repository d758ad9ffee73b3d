#include "bench/targets/program_rows.h"

#include <fmt/format.h>

#include <algorithm>

#include "model/program.h"
#include "support/credentials.h"
#include "support/descriptive.h"
#include "support/display.h"

namespace graphbench::runner {
namespace {

using protocol::Durations;
using protocol::GraphLog;
using protocol::ProcessLog;

/// A row before it has a state or a rank.
struct Figure {
  std::string which;
  std::map<std::string, std::string> axes;
  Sample sample;
};

using Figures = std::vector<Figure>;

struct GraphCase {
  const char* name;
  Durations GraphLog::*durations;
  /// Its total over all graphs is a sum. The others depend on how long the program runs, so theirs
  /// is the mean of the graphs' medians, weighted by their calls.
  bool is_summed;
};

constexpr std::array<GraphCase, 7> kGraphCases = {{
    {kCaptureCase, &GraphLog::capture, true},
    {kInstantiateCase, &GraphLog::instantiate, true},
    {kFirstLaunchCase, &GraphLog::first_launch, true},
    {kLaunchCallCase, &GraphLog::launch_call, false},
    {kUpdateCase, &GraphLog::update, false},
    {kDeviceTimeCase, &GraphLog::device_time, false},
    {kStepCase, &GraphLog::step, false},
}};

double microseconds(Nanoseconds time) {
  return static_cast<double>(time) / kMicrosecond;
}

double median_of(std::span<const float> values) {
  return median({values.begin(), values.end()});
}

Sample durations_sample(const Durations& durations) {
  Sample sample{.real_ns = median_of(durations.sample()),
                .iterations = static_cast<std::int64_t>(durations.count),
                .counters = {{kSumCounter, microseconds(durations.total)}}};
  if (durations.count > 1) sample.counters[kMaxCounter] = microseconds(durations.longest);
  return sample;
}

std::map<std::string, std::string> graph_axes(std::size_t number) {
  return {{kGraphAxis, number == 0 ? kOtherGraphs : std::to_string(number)}};
}

Counters graph_counters(std::span<const GraphLog> graphs) {
  Counters counters;
  for (const GraphLog& graph : graphs) {
    counters[kLaunchesCounter] += static_cast<double>(graph.launches);
    for (std::size_t kind = 0; kind < graph.nodes.size(); ++kind) {
      if (graph.nodes[kind] == 0) continue;
      counters[std::string(protocol::kNodeKinds.at(kind)) + kNodeKindSuffix] += graph.nodes[kind];
      counters[kNodesCounter] += graph.nodes[kind];
    }
  }
  return counters;
}

void add_own_profiler_counters(const GraphLog& graph, Counters& counters) {
  const std::size_t kept = graph.latest_calls.size();
  const std::uint64_t before = graph.count_before_profiler;
  // The latest calls must all have come afterwards.
  if (before == 0 || graph.launch_call.count < before + kept) return;
  counters[kBeforeProfilerCounter] =
      median_of(std::span(graph.calls_before_profiler).first(std::min<std::size_t>(before, kept))) /
      kMicrosecond;
  counters[kAfterProfilerCounter] = median_of(graph.latest_calls) / kMicrosecond;
}

void add_graph_figures(const ProcessLog& log, Figures& figures) {
  const std::span<const GraphLog> graphs = graphs_of(log);
  for (std::size_t number = 0; number < graphs.size(); ++number) {
    for (const GraphCase& each : kGraphCases) {
      const Durations& durations = graphs[number].*each.durations;
      if (durations.count == 0) continue;
      Sample sample = durations_sample(durations);
      sample.counters.merge(graph_counters(graphs.subspan(number, 1)));
      if (each.durations == &GraphLog::launch_call)
        add_own_profiler_counters(graphs[number], sample.counters);
      figures.push_back({each.name, graph_axes(number), std::move(sample)});
    }
  }
}

void add_totals(const ProcessLog& log, Figures& figures) {
  const std::span<const GraphLog> graphs = graphs_of(log);
  Counters counters = graph_counters(graphs);
  counters[kGraphsCounter] = static_cast<double>(graphs.size() - 1 + graphs[0].instantiate.count);
  for (const GraphCase& each : kGraphCases) {
    Sample total{.counters = counters};
    Nanoseconds sum = 0;
    const auto add = [&](const Durations& durations) {
      if (durations.count == 0) return;
      total.iterations += static_cast<std::int64_t>(durations.count);
      total.real_ns += median_of(durations.sample()) * static_cast<double>(durations.count);
      sum += durations.total;
    };
    if (each.durations == &GraphLog::capture) {
      add(log.captures);
    } else {
      for (const GraphLog& graph : graphs) add(graph.*each.durations);
    }
    if (total.iterations == 0) continue;
    total.real_ns = each.is_summed ? static_cast<double>(sum)
                                   : total.real_ns / static_cast<double>(total.iterations);
    total.counters[kSumCounter] = microseconds(sum);
    figures.push_back({each.name, {{kGraphAxis, kAllGraphs}}, std::move(total)});
  }
}

/// No two ranges get one name, and none adds a part to its row's name.
std::string range_name(std::string_view text) {
  std::string escaped;
  for (const char byte : Credentials().masked(text)) {
    const bool is_special = byte == '/' || byte == '\\';
    escaped += is_special ? fmt::format("\\x{:02x}", byte) : std::string(1, byte);
  }
  return printable(escaped);
}

void add_range_figures(const ProcessLog& log, Figures& figures) {
  const std::size_t count = std::min<std::size_t>(log.range_count, ProcessLog::kMostRanges);
  for (const protocol::RangeLog& range : std::span(log.ranges).subspan(1, count)) {
    if (range.durations.count == 0) continue;
    figures.push_back({kRangeCase,
                       {{kNameAxis, range_name(range.name.view())}},
                       durations_sample(range.durations)});
  }
}

void add_phase_figures(const ProcessLog& log, const Transcript& transcript, Figures& figures) {
  JobResult start;
  add_phases(log, transcript, start);
  for (const std::string& phase : start.phases) {
    // A phase that failed, or never ended, has no time.
    if (phase != kRestPhase && phase != startup_phase_at_end(log))
      figures.push_back({phase, {}, phase_sample(start.phase_times.at(phase))});
  }
}

template <typename FindFigures>
std::vector<Series> rows_of(const std::vector<Rank>& ranks, const std::string& state,
                            FindFigures find_figures) {
  Run slowest;
  SeriesIndex index;
  std::vector<Series> of_ranks;
  for (const Rank& rank : ranks) {
    for (Figure& figure : find_figures(*rank.log)) {
      const Series named = program_row(figure.which, state, figure.axes);
      Series& shared = index.find_or_add(slowest, named.name);
      shared.metric = named.metric;
      if (shared.samples.empty() || figure.sample.real_ns > shared.samples[0].real_ns) {
        shared.samples = {figure.sample};
        if (ranks.size() > 1) shared.samples[0].counters[kSlowestRankCounter] = rank.number;
      }
      if (ranks.size() == 1) continue;
      figure.axes[kRankAxis] = std::to_string(rank.number);
      of_ranks.push_back(program_row(figure.which, state, figure.axes));
      of_ranks.back().samples = {std::move(figure.sample)};
    }
  }
  std::ranges::move(of_ranks, std::back_inserter(slowest.series));
  return std::move(slowest.series);
}

}  // namespace

std::vector<Series> timed_rows(const std::vector<Rank>& ranks, const Transcript& transcript,
                               const std::string& state) {
  std::vector<Series> rows = rows_of(ranks, state, [&](const ProcessLog& log) {
    Figures figures;
    add_phase_figures(log, transcript, figures);
    add_totals(log, figures);
    add_graph_figures(log, figures);
    add_range_figures(log, figures);
    return figures;
  });
  // Only the command's own end is seen, so the exit is that of the last rank to begin one.
  Nanoseconds exit_began = 0;
  for (const Rank& rank : ranks) exit_began = std::max(exit_began, rank.log->exit_began.wall);
  if (exit_began > 0 && exit_began < transcript.ended.wall && !transcript.ending) {
    rows.push_back(program_row(kExitPhase, state));
    rows.back().samples = {
        {.real_ns = static_cast<double>(transcript.ended.wall - exit_began), .iterations = 1}};
  }
  return rows;
}

void add_limit_notes(const ProcessLog& log, JobResult& result) {
  if (log.graphs[0].instantiate.count > 0)
    result.notes.push_back(fmt::format("graphs after the first {} share the rows of graph:{}",
                                       log.graph_count, kOtherGraphs));
  if (log.ranges[0].durations.count > 0)
    result.notes.push_back(
        fmt::format("only the first {} names of NVTX ranges have rows", log.range_count));
}

std::vector<Series> memory_rows(const std::vector<Rank>& ranks) {
  return rows_of(ranks, std::string(kNoProfiler), [](const ProcessLog& log) {
    Figures figures;
    const std::span<const GraphLog> graphs = graphs_of(log);
    for (const auto& [which, bytes] : {std::pair{kDeviceBytesCase, &GraphLog::device_bytes},
                                       std::pair{kHostBytesCase, &GraphLog::host_bytes}}) {
      // Memory that the program freed meanwhile can outweigh the graph's.
      const auto sample_of = [](std::int64_t growth) {
        return Sample{.real_ns = static_cast<double>(std::max<std::int64_t>(growth, 0)),
                      .iterations = 1};
      };
      std::int64_t sum = 0;
      for (std::size_t number = 0; number < graphs.size(); ++number) {
        if (!graphs[number].has_memory) continue;
        sum += graphs[number].*bytes;
        figures.push_back({which, graph_axes(number), sample_of(graphs[number].*bytes)});
      }
      if (!figures.empty()) figures.push_back({which, {{kGraphAxis, kAllGraphs}}, sample_of(sum)});
    }
    return figures;
  });
}

}  // namespace graphbench::runner
