#include "analysis/trace/rows.h"

#include <fmt/format.h>

#include <algorithm>
#include <numeric>
#include <set>

#include "analysis/trace/start.h"
#include "model/phases.h"
#include "model/program.h"
#include "support/credentials.h"
#include "support/descriptive.h"
#include "support/display.h"

namespace graphbench::trace {
namespace {

/// With more graphs than this in all ranks, a rank has only the rows of graph:all.
constexpr std::size_t kMostGraphsByRank = 256;

/// A row before it has a state or a rank.
struct Figure {
  std::string which;
  std::map<std::string, std::string> axes;
  Sample sample;
  GraphIdentity graph;
};

using Figures = std::vector<Figure>;

struct GraphCase {
  const char* name;
  Durations GraphSummary::*durations;
  /// Whether the row for all graphs is a sum. Where a sum would depend on how long the program
  /// runs, that row is the mean of the graphs' medians instead, weighted by their calls.
  bool is_summed;
};

constexpr std::array<GraphCase, 7> kGraphCases = {{
    {kCaptureCase, &GraphSummary::capture, true},
    {kInstantiateCase, &GraphSummary::instantiate, true},
    {kFirstLaunchCase, &GraphSummary::first_launch, true},
    {kLaunchCallCase, &GraphSummary::launch_call, false},
    {kUpdateCase, &GraphSummary::update, false},
    {kDeviceTimeCase, &GraphSummary::device_time, false},
    {kIntervalCase, &GraphSummary::interval, false},
}};

Sample durations_sample(const Durations& durations) {
  Sample sample{.real_ns = durations.median(),
                .iterations = static_cast<std::int64_t>(durations.count()),
                .counters = {{kSumCounter, durations.total() / kMicrosecond}}};
  if (durations.count() > 1) sample.counters[kMaxCounter] = durations.longest() / kMicrosecond;
  return sample;
}

Figure graph_figure(const char* which, const GraphSummary& graph, Sample sample) {
  return {which,
          {{kGraphAxis, graph.number == 0 ? kOtherGraphs : std::to_string(graph.number)}},
          std::move(sample),
          graph.identity};
}

Counters graph_counters(std::span<const GraphSummary> graphs) {
  Counters counters = {{kLaunchesCounter, 0}};
  for (const GraphSummary& graph : graphs) {
    counters[kLaunchesCounter] += static_cast<double>(graph.launches);
    if (graph.failed_updates > 0)
      counters[kFailedUpdatesCounter] += static_cast<double>(graph.failed_updates);
    for (std::size_t kind = 0; kind < graph.nodes.size(); ++kind) {
      if (graph.nodes[kind] == 0) continue;
      counters[std::string(kNodeKinds.at(kind)) + kNodeKindSuffix] += graph.nodes[kind];
      counters[kNodesCounter] += graph.nodes[kind];
    }
  }
  return counters;
}

void add_graph_figures(const GraphSummary& graph, Figures& figures) {
  for (const GraphCase& each : kGraphCases) {
    const Durations& durations = graph.*each.durations;
    if (durations.count() == 0) continue;
    Sample sample = durations_sample(durations);
    sample.counters.merge(graph_counters({&graph, 1}));
    if (each.durations == &GraphSummary::launch_call && !graph.calls_before_profiler.empty() &&
        graph.calls_after_profiler.size() == GraphSummary::kLatestCalls) {
      sample.counters[kBeforeProfilerCounter] = median(graph.calls_before_profiler) / kMicrosecond;
      sample.counters[kAfterProfilerCounter] = median(graph.calls_after_profiler) / kMicrosecond;
    }
    figures.push_back(graph_figure(each.name, graph, std::move(sample)));
  }
}

void add_totals(const ProcessSummary& process, Ending ending, Figures& figures) {
  Counters counters = graph_counters(process.graphs);
  counters[kGraphsCounter] = 0;
  for (const GraphSummary& graph : process.graphs)
    counters[kGraphsCounter] +=
        graph.number != 0 ? 1 : static_cast<double>(graph.instantiate.count());
  for (const GraphCase& each : kGraphCases) {
    Sample total{.counters = counters};
    double sum = 0;
    const auto add = [&](const Durations& durations) {
      if (durations.count() == 0) return;
      total.iterations += static_cast<std::int64_t>(durations.count());
      total.real_ns += durations.median() * static_cast<double>(durations.count());
      sum += durations.total();
    };
    if (each.durations == &GraphSummary::capture) {
      add(process.captures);
    } else {
      for (const GraphSummary& graph : process.graphs) add(graph.*each.durations);
    }
    if (total.iterations == 0 || (each.is_summed && ending == Ending::failed)) continue;
    total.real_ns = each.is_summed ? sum : total.real_ns / static_cast<double>(total.iterations);
    total.counters[kSumCounter] = sum / kMicrosecond;
    figures.push_back({each.name, {{kGraphAxis, kAllGraphs}}, std::move(total)});
  }
}

/// Escapes a range's name for use in a row's name, where a "/" would begin another axis. A
/// backslash is escaped too, so that two names stay different.
std::string range_name(std::string_view text) {
  std::string escaped;
  for (const char byte : Credentials().masked(text)) {
    const bool is_special = byte == '/' || byte == '\\';
    escaped += is_special ? fmt::format("\\x{:02x}", byte) : std::string(1, byte);
  }
  return printable(escaped);
}

void add_phase_figures(const ProcessSummary& process, const CommandSpan& command, Ending ending,
                       Figures& figures) {
  for (const auto& [phase, took] : phase_times(process, command)) {
    const bool happens_once = phase == kBeforeDriverPhase || phase == kCuInitPhase;
    // A phase that failed, or never ended, has no time.
    if (phase != kRestPhase && phase != startup_phase_at_end(process) &&
        (happens_once || ending != Ending::failed))
      figures.push_back({phase, {}, phase_sample(took)});
  }
}

void add_step_figures(const ProcessSummary& process, Ending ending, Figures& figures) {
  const Steps& steps = *process.steps;
  const auto steady = static_cast<double>(steps.ended - steps.began);
  if (ending == Ending::by_itself)
    figures.push_back({kSteadyCase, {}, {.real_ns = steady, .iterations = 1}});
  Sample step{.real_ns = steps.mean(), .iterations = static_cast<std::int64_t>(steps.count)};
  if (const double slowest =
          slowest_step(process.log, CountedSteps(process, /*was_stopped=*/false));
      slowest > 0)
    step.counters[kMaxCounter] = slowest / kMicrosecond;
  figures.push_back({kStepCase, {}, std::move(step)});
}

/// A range's figure is its mean, because a median would miss one slow call in four.
Sample range_sample(const Durations& durations) {
  Sample sample = durations_sample(durations);
  sample.counters[kMedianCounter] = sample.real_ns / kMicrosecond;
  sample.real_ns = durations.total() / static_cast<double>(durations.count());
  return sample;
}

/// Returns 0 if the program neither said that it was ready nor has steps.
Nanoseconds time_to_ready(const ProcessSummary& process, const CommandSpan& command) {
  if (command.ready != 0) return command.ready - command.began.wall;
  return process.steps ? process.steps->began - command.began.wall : 0;
}

/// Gives the phases of the start and the calls of graphs their share of the start or of the steps.
void add_shares(const ProcessSummary& process, const CommandSpan& command, Figures& figures) {
  const Nanoseconds ready = time_to_ready(process, command);
  const Nanoseconds start = ready > 0 ? ready : command.ended.wall - command.began.wall;
  const Nanoseconds steady = process.steps ? process.steps->ended - process.steps->began : 0;
  const bool rebuilds =
      steady > 0 && std::ranges::any_of(process.graphs, [](const GraphSummary& graph) {
        return graph.instantiate.count() > 1;
      });
  for (Figure& figure : figures) {
    Sample& sample = figure.sample;
    const auto* of_graph = std::ranges::find(kGraphCases, figure.which, &GraphCase::name);
    Nanoseconds whole = start;
    double time = sample.real_ns;
    if (of_graph != kGraphCases.end() && of_graph->is_summed) {
      whole = rebuilds ? std::min(start, steady) : start;
      time = sample.counters.at(kSumCounter) * kMicrosecond;
    } else if (of_graph != kGraphCases.end()) {
      whole = steady;
      // Only a few launches are timed on the device.
      time *= figure.which == kDeviceTimeCase ? sample.counters.at(kLaunchesCounter)
                                              : static_cast<double>(sample.iterations);
    }
    if (whole > 0) sample.counters[kShareCounter] = time / static_cast<double>(whole);
  }
}

Figures timed_figures(const ProcessSummary& process, const CommandSpan& command, Ending ending) {
  Figures figures;
  add_phase_figures(process, command, ending, figures);
  add_totals(process, ending, figures);
  for (const GraphSummary& graph : process.graphs) add_graph_figures(graph, figures);
  add_shares(process, command, figures);

  Figures wholes;
  if (const Nanoseconds ready = time_to_ready(process, command); ready > 0)
    wholes.push_back({kReadyCase, {}, {.real_ns = static_cast<double>(ready), .iterations = 1}});
  if (process.steps && ending != Ending::failed) add_step_figures(process, ending, wholes);
  figures.insert(figures.begin(), wholes.begin(), wholes.end());
  for (const auto& [name, durations] : process.ranges) {
    if (durations.count() > 0)
      figures.push_back({kRangeCase, {{kNameAxis, range_name(name)}}, range_sample(durations)});
  }
  return figures;
}

Figures count_figures(const ProcessSummary& process, Ending ending) {
  Figures figures;
  for (const CountedInfo& each : kCounts) {
    figures.push_back({kCountCase,
                       {{kCountedAxis, each.key}},
                       {.real_ns = process.counts[each.which], .iterations = 1}});
  }
  const auto counters_of = [&](Counted which) -> Counters& {
    return figures.at(static_cast<std::size_t>(which)).sample.counters;
  };
  counters_of(Counted::eager_launches)[kKernelsCounter] = process.counts.kernels;
  const auto per_pass = [](const LoopCounters& keys, const CountedSteps& passes, double amount) {
    const auto counted = static_cast<double>(passes.count);
    return Counters{{keys.per_pass, amount / counted}, {keys.counted_passes, counted}};
  };
  const auto add_counts_in = [&](const LoopCounters& keys, const CountedSteps& passes) {
    if (passes.count == 0) return;
    const Counts counts = count_in_steps(process, passes);
    for (const CountedInfo& each : kCounts) {
      if (each.which != Counted::live_graphs)
        counters_of(each.which).merge(per_pass(keys, passes, counts[each.which]));
    }
    counters_of(Counted::eager_launches)[keys.kernels_per_pass] =
        counts.kernels / static_cast<double>(passes.count);
  };
  if (process.earlier_loop)
    add_counts_in(kOfEarlierLoop, {*process.earlier_loop, process.log, /*was_stopped=*/false});
  if (!process.steps) return figures;
  const CountedSteps steps(process, ending == Ending::stopped);
  add_counts_in(kOfSteps, steps);
  if (steps.count == 0) return figures;

  const std::array<double, 4> quarters = memory_growth(process.log, steps);
  const double growth = std::max(std::accumulate(quarters.begin(), quarters.end(), 0.0), 0.0);
  figures.push_back(
      {kGrowthCase,
       {},
       {.real_ns = growth, .iterations = 1, .counters = per_pass(kOfSteps, steps, growth)}});
  figures.back().sample.counters[kSustainedCounter] = is_sustained(quarters) ? 1 : 0;
  return figures;
}

bool has_graphs_by_rank(const std::vector<Rank>& ranks) {
  std::size_t graphs = 0;
  for (const Rank& rank : ranks) graphs += rank.process->graphs.size();
  return ranks.size() == 1 || graphs <= kMostGraphsByRank;
}

template <typename FindFigures>
std::vector<Series> rows_of(const std::vector<Rank>& ranks, const std::string& state,
                            FindFigures find_figures) {
  Run slowest;
  SeriesIndex index;
  std::vector<Series> of_ranks;
  const bool has_all_rows = has_graphs_by_rank(ranks);
  for (const Rank& rank : ranks) {
    for (Figure& figure : find_figures(*rank.process)) {
      const Series named = program_row(figure.which, state, figure.axes);
      Series& shared = index.find_or_add(slowest, named.name);
      if (shared.samples.empty()) shared = {named.name, {}, named.metric, figure.graph};
      if (shared.samples.empty() || figure.sample.real_ns > shared.samples[0].real_ns) {
        shared.samples = {figure.sample};
        if (ranks.size() > 1) shared.samples[0].counters[kSlowestRankCounter] = rank.number;
      }
      if (ranks.size() == 1 || (!has_all_rows && !figure.graph.fingerprint.empty())) continue;
      figure.axes[kRankAxis] = std::to_string(rank.number);
      Series& own = of_ranks.emplace_back(program_row(figure.which, state, figure.axes));
      own.samples = {std::move(figure.sample)};
      own.graph = figure.graph;
    }
  }
  std::ranges::move(of_ranks, std::back_inserter(slowest.series));
  return std::move(slowest.series);
}

}  // namespace

void number_graphs(std::vector<ProcessSummary>& processes, Fingerprints& known) {
  for (const Rank& rank : find_ranks(processes)) {
    ProcessSummary& process = processes[rank.process - processes.data()];
    Fingerprints found;
    for (const GraphSummary& graph : process.graphs) {
      if (graph.number != 0) found[graph.number] = graph.identity.fingerprint;
    }
    std::map<int, int> numbers = pair_graphs(known, found);
    for (GraphSummary& graph : process.graphs) graph.number = numbers[graph.number];
    process.last_graph = numbers[process.last_graph];
  }
}

std::vector<Series> timed_rows(const std::vector<Rank>& ranks, const CommandSpan& command,
                               Ending ending, const std::string& state) {
  std::vector<Series> rows = rows_of(ranks, state, [&](const ProcessSummary& process) {
    return timed_figures(process, command, ending);
  });
  // Only the end of the whole command is seen, so Exit is timed from the last rank's call of
  // exit().
  Nanoseconds exit_began = 0;
  for (const Rank& rank : ranks) exit_began = std::max(exit_began, rank.process->exit_began);
  if (exit_began > 0 && exit_began < command.ended.wall && ending != Ending::failed) {
    rows.push_back(program_row(kExitPhase, state));
    const auto took = static_cast<double>(command.ended.wall - exit_began);
    const double share = took / static_cast<double>(command.ended.wall - command.began.wall);
    rows.back().samples = {
        {.real_ns = took, .iterations = 1, .counters = {{kShareCounter, share}}}};
  }
  return rows;
}

std::vector<Series> count_rows(const std::vector<Rank>& ranks, Ending ending,
                               const std::string& state, const std::vector<Series>& first_run) {
  std::vector<Series> rows = rows_of(
      ranks, state, [&](const ProcessSummary& process) { return count_figures(process, ending); });
  for (Series& row : rows) {
    const auto first = std::ranges::find(first_run, row.name, &Series::name);
    if (first == first_run.end()) continue;
    Counters& counters = row.samples.front().counters;
    counters[kFirstRunCounter] = first->samples.front().real_ns;
    for (const LoopCounters& keys : {kOfSteps, kOfEarlierLoop}) {
      if (const auto per_pass = first->median_counter(keys.per_pass))
        counters[keys.first_run_per_pass] = *per_pass;
    }
  }
  return rows;
}

Counters step_counters(const std::vector<Rank>& ranks, Ending ending) {
  for (const Rank& rank : ranks) {
    if (!rank.process->steps) continue;
    const CountedSteps steps(*rank.process, ending == Ending::stopped);
    return {{kStepsCounter, static_cast<double>(rank.process->steps->count)},
            {kKernelsPerStepCounter, count_in_steps(*rank.process, steps).kernels /
                                         std::max(static_cast<double>(steps.count), 1.0)}};
  }
  return {};
}

std::vector<Series> memory_rows(const std::vector<Rank>& ranks) {
  return rows_of(ranks, std::string(kNoProfiler), [](const ProcessSummary& process) {
    Figures figures;
    for (const auto& [which, bytes] : {std::pair{kDeviceBytesCase, &GraphSummary::device_bytes},
                                       std::pair{kHostBytesCase, &GraphSummary::host_bytes}}) {
      // Memory that the program freed meanwhile can outweigh the graph's.
      const auto sample_of = [](double growth) {
        return Sample{.real_ns = std::max(growth, 0.0), .iterations = 1};
      };
      double sum = 0;
      for (const GraphSummary& graph : process.graphs) {
        if (!graph.has_memory) continue;
        sum += graph.*bytes;
        figures.push_back(graph_figure(which, graph, sample_of(graph.*bytes)));
      }
      if (!figures.empty()) figures.push_back({which, {{kGraphAxis, kAllGraphs}}, sample_of(sum)});
    }
    return figures;
  });
}

std::vector<std::string> notes_on_rows(const std::vector<Rank>& ranks,
                                       const std::string& step_range) {
  std::set<std::string> notes;
  for (const Rank& rank : ranks) {
    const std::vector<GraphSummary>& graphs = rank.process->graphs;
    if (!graphs.empty() && graphs.back().number == 0)
      notes.insert(fmt::format("graphs after the first {} share the rows of graph:{}", kMostGraphs,
                               kOtherGraphs));
    if (rank.process->has_unnamed_ranges)
      notes.insert(
          fmt::format("only the first {} names of NVTX ranges have rows", kMostRangeNames));
  }
  if (!has_graphs_by_rank(ranks))
    notes.insert(
        fmt::format("the ranks have over {} graphs, so a graph has only the slowest rank's rows",
                    kMostGraphsByRank));
  if (const std::string note = note_on_steps(ranks, step_range); !note.empty()) notes.insert(note);
  return {notes.begin(), notes.end()};
}

bool has_loop_before_ready(const std::vector<Rank>& ranks) {
  return std::ranges::any_of(ranks,
                             [](const Rank& rank) { return rank.process->has_loop_before_ready; });
}

std::string note_on_steps(const std::vector<Rank>& ranks, const std::string& step_range) {
  constexpr const char* kRemedy = "put an NVTX range around each pass and give --step=NAME";
  for (const Rank& rank : ranks) {
    if (!rank.process->steps) continue;
    if (!rank.process->earlier_loop) return "";
    return fmt::format(
        "a longer loop comes before the steps, and counts as a part of the start. To measure that "
        "one, {}",
        kRemedy);
  }
  if (has_loop_before_ready(ranks))
    return "the program has no step: no loop follows its ready line, and the one before it counts "
           "as warm-up. A pipe in the command can hold that line back";
  if (!step_range.empty())
    return fmt::format("the program has no step: no NVTX range named '{}' ended", step_range);
  return fmt::format("the program has no step: no loop was found in its calls. If it has one, {}",
                     kRemedy);
}

}  // namespace graphbench::trace
