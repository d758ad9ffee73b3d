#include "analysis/report/program_tables.h"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "analysis/report/program_lines.h"
#include "analysis/report/run_text.h"
#include "analysis/statistics/failure_rate.h"
#include "model/phases.h"
#include "model/program.h"
#include "support/clock.h"
#include "support/descriptive.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

using Axes = ProgramLines::Axes;
using Names = std::vector<std::string>;

constexpr std::size_t kMostShown = 8;

std::span<const std::string> first_of(const Names& names, std::size_t count) {
  return {names.data(), std::min(count, names.size())};
}

Names with_left_out(Names remarks, const Names& names, std::string_view noun) {
  if (names.size() > kMostShown) {
    remarks.push_back(
        fmt::format("The results file also has {}, on which less time is spent.",
                    counted(names.size() - kMostShown, fmt::format("other {}", noun))));
  }
  return remarks;
}

std::string value_cell(const Series* series) {
  return series != nullptr ? value_text(series->metric.unit, *series->median_time()) : "";
}

ProgramTable runs_table(const ProgramLines& lines) {
  const StateTable::Line* total = lines.line(kTotalPhase, {});
  if (total == nullptr) return {};
  std::vector<Cells> rows = {{"state", "failed", "causes"}};
  for (const std::string_view state : lines.table().states) {
    const Series* series = total->find(state);
    if (series == nullptr) continue;
    const FailureRate rate = failure_rate(*series);
    Names causes;
    for (const auto& [how, count] : rate.by_phase_and_cause)
      causes.push_back(fmt::format("{} in {} ({})", count, how.first, how.second));
    rows.push_back({std::string(state), rate_text(rate), fmt::to_string(fmt::join(causes, ", "))});
  }
  return {"Runs", "with the 95% interval of the failure rate", rows, "lll"};
}

std::string node_kinds_text(const Series& series) {
  Names kinds;
  for (const auto& [counter, count] : series.samples.front().counters) {
    if (counter.ends_with(kNodeKindSuffix))
      kinds.push_back(fmt::format("{:.0f} {}", count, counter.substr(0, counter.rfind('_'))));
  }
  return fmt::to_string(fmt::join(kinds, ", "));
}

std::string identity_text(const Series& instantiations) {
  if (instantiations.graph.name.empty()) return "";
  const std::int64_t builds = instantiations.samples.front().iterations;
  return fmt::format(" ({}){}", printable(instantiations.graph.name),
                     builds > 1 ? fmt::format(", built {} times", builds) : "");
}

ProgramTable graphs_table(const ProgramLines& lines, const Names& graphs) {
  constexpr std::array kCases = {kCaptureCase,    kInstantiateCase, kFirstLaunchCase,
                                 kLaunchCallCase, kUpdateCase,      kDeviceTimeCase,
                                 kIntervalCase,   kDeviceBytesCase, kHostBytesCase};
  if (graphs.empty()) return {};
  Names shown(graphs.begin(), graphs.begin() + std::ssize(first_of(graphs, kMostShown)));
  if (graphs.size() > 1) shown.insert(shown.begin(), kAllGraphs);
  std::vector<Cells> rows = {{"graph", "launches"}};
  Names kinds;
  for (const std::string& graph : shown) {
    const Series* made = lines.series(kInstantiateCase, {{kGraphAxis, graph}});
    rows.push_back(
        {graph, made != nullptr
                    ? fmt::format("{:.0f}", made->median_counter(kLaunchesCounter).value_or(0))
                    : ""});
    if (made == nullptr || made->median_counter(kNodesCounter).value_or(0) == 0) continue;
    kinds.push_back(fmt::format(
        "Nodes of {}: {}{}",
        graph == kAllGraphs
            ? fmt::format("all {:.0f}", made->median_counter(kGraphsCounter).value_or(0))
            : "graph " + graph,
        node_kinds_text(*made), identity_text(*made)));
  }
  for (const char* which : kCases) {
    if (std::ranges::none_of(shown, [&](const std::string& graph) {
          return lines.line(which, {{kGraphAxis, graph}}) != nullptr;
        }))
      continue;
    rows.front().emplace_back(which == std::string_view(kIntervalCase) ? "Interval" : which);
    for (std::size_t row = 0; row < shown.size(); ++row)
      rows[row + 1].push_back(value_cell(lines.series(which, {{kGraphAxis, shown[row]}})));
  }
  return {"Graphs",
          fmt::format("medians, in the state {}; an interval is from one launch to the next",
                      lines.base_state()),
          rows, "l", with_left_out(kinds, graphs, "graph")};
}

ProgramTable ranges_table(const ProgramLines& lines, const Names& ranges) {
  std::vector<Cells> rows = {{"", "count", "mean", "in all"}};
  for (const std::string& name : first_of(ranges, kMostShown)) {
    const Series* series = lines.series(kRangeCase, {{kNameAxis, name}});
    if (series == nullptr) continue;
    rows.push_back({name, std::to_string(series->samples.front().iterations), value_cell(series),
                    duration_text(time_spent(*series))});
  }
  return {"NVTX ranges", fmt::format("in the state {}", lines.base_state()), rows, "l",
          with_left_out({}, ranges, "range")};
}

ProgramTable counts_table(const ProgramLines& lines) {
  std::vector<Cells> rows = {{"", "in all", "in a step"}};
  for (const CountedInfo& each : kCounts) {
    const Series* series = lines.series(kCountCase, {{kCountedAxis, each.key}});
    if (series == nullptr || series->median_time() == 0) continue;
    const std::optional<double> per_step = series->median_counter(kPerStepCounter);
    rows.push_back(
        {each.words, value_cell(series), per_step ? value_text(Unit::count, *per_step) : ""});
  }
  return {"Counts", "with no profiler", rows, "l"};
}

/// If `step` is not null, the added time is also shown as a share of it.
void add_overhead_row(const ProgramLines& lines, const StateTable::Line* line, const Series* step,
                      std::vector<Cells>& rows) {
  const Series* base = line != nullptr ? line->find(kNoProfiler) : nullptr;
  if (base == nullptr || !base->median_time()) return;
  Cells& row =
      rows.emplace_back(Cells{line->name.substr(line->name.find('/') + 1), value_cell(base)});
  for (const std::string_view state : lines.table().states) {
    if (state == kNoProfiler || is_survival_state(state)) continue;
    std::string& cell = row.emplace_back();
    if (!line->overhead(state)) continue;
    const double added = *line->find(state)->median_time() - *base->median_time();
    cell = fmt::format("{}{}, {}", added < 0 ? '-' : '+', duration_text(std::abs(added)),
                       line->cell_text(state));
    if (step != nullptr && step->median_time() > 0)
      cell += fmt::format(", {:.1f}%", 100 * added / *step->median_time());
  }
}

ProgramTable overheads_table(const ProgramLines& lines, const Names& graphs, const Names& ranges) {
  constexpr std::size_t kMostOfEach = 3;
  std::vector<Cells> rows = {{"", std::string(kNoProfiler)}};
  for (const std::string_view state : lines.table().states) {
    if (state != kNoProfiler && !is_survival_state(state)) rows.front().emplace_back(state);
  }
  add_overhead_row(lines, lines.line(kInstantiateCase, {{kGraphAxis, kAllGraphs}}), nullptr, rows);
  const Series* step = lines.series(kStepCase, {});
  add_overhead_row(lines, lines.line(kStepCase, {}), step, rows);
  for (const std::string& graph : first_of(graphs, kMostOfEach)) {
    for (const char* which : {kLaunchCallCase, kDeviceTimeCase})
      add_overhead_row(lines, lines.line(which, {{kGraphAxis, graph}}), step, rows);
  }
  for (const std::string& name : first_of(ranges, kMostOfEach))
    add_overhead_row(lines, lines.line(kRangeCase, {{kNameAxis, name}}), step, rows);
  if (rows.front().size() == 2) return {};
  return {"What a profiler adds", "time, multiple, and share of the step; ~ may be noise", rows};
}

/// Finds the rank that loses most time against the median of the other ranks, in a row where it is
/// over 10% slower than they are.
struct Straggler {
  double lost = 0;
  std::string text = "No rank is over 10% slower than the others.";

  void consider(const char* which, const Names& ranks, std::vector<const Series*> by_rank) {
    constexpr double kLeastRatio = 1.1;
    if (std::ranges::count(by_rank, nullptr) > 0) return;
    const auto slowest = std::ranges::max_element(by_rank, {}, &Series::median_time);
    std::vector<double> others;
    for (const Series* series : by_rank) {
      if (series != *slowest) others.push_back(*series->median_time());
    }
    const double own = *(*slowest)->median_time();
    const double usual = median(others);
    const double excess = time_spent(**slowest) * (1 - usual / own);
    if (own <= kLeastRatio * usual || excess <= lost) return;
    lost = excess;
    text = fmt::format("The straggler is rank {}: its {} takes {}, against {} in the others.",
                       ranks[slowest - by_rank.begin()], which, duration_text(own),
                       duration_text(usual));
  }
};

ProgramTable ranks_table(const ProgramLines& lines, Straggler& straggler) {
  Names ranks = lines.by_time_spent(kRankAxis);
  if (ranks.size() < 2) return {};
  std::ranges::sort(ranks, {},
                    [](const std::string& rank) { return std::pair(rank.size(), rank); });
  std::vector<Cells> rows = {{"rank"}};
  for (const std::string& rank : ranks) rows.push_back({rank});
  for (const char* which : {kBeforeDriverPhase, kCuInitPhase, kContextPhase, kModulePhase,
                            kInstantiateCase, kLaunchCallCase, kDeviceTimeCase, kStepCase}) {
    Axes axes;
    if (lines.series(which, axes) == nullptr && which != std::string_view(kStepCase))
      axes[kGraphAxis] = kAllGraphs;
    if (lines.series(which, axes) == nullptr) continue;
    rows.front().emplace_back(which);
    std::vector<const Series*> by_rank;
    for (const std::string& rank : ranks) {
      axes[kRankAxis] = rank;
      by_rank.push_back(lines.series(which, axes));
      rows[by_rank.size()].push_back(value_cell(by_rank.back()));
    }
    straggler.consider(which, ranks, by_rank);
  }
  return {"Ranks",
          "medians, over all graphs; the tables above have the slowest",
          rows,
          "l",
          {straggler.text}};
}

}  // namespace

std::vector<ProgramTable> program_tables(const Run& run) {
  if (run.fact(kCommandKey).empty()) return {};
  const ProgramLines lines(run);
  const Names graphs = lines.by_time_spent(kGraphAxis);
  const Names ranges = lines.by_time_spent(kNameAxis);
  Straggler straggler;
  std::vector<ProgramTable> tables = {
      counts_table(lines),           graphs_table(lines, graphs),
      ranges_table(lines, ranges),   overheads_table(lines, graphs, ranges),
      ranks_table(lines, straggler), runs_table(lines)};
  std::erase_if(tables, [](const ProgramTable& table) { return table.rows.size() < 2; });
  return tables;
}

std::string straggler_text(const Run& run) {
  Straggler straggler;
  if (!run.fact(kCommandKey).empty()) ranks_table(ProgramLines(run), straggler);
  return straggler.lost > 0 ? straggler.text : "";
}

std::string own_profiler_advice(const Run& run) {
  if (run.fact(kCommandKey).empty()) return "";
  const ProgramLines lines(run);
  const Series* total = lines.series(kTotalPhase, {});
  if (total == nullptr || total->counter(kOwnProfilerCounter).empty()) return "";
  const auto advice = [](const std::string& cost) {
    return "The program attaches a CUPTI of its own, as torch.profiler does. " + cost;
  };
  constexpr const char* kRemedy =
      "TEARDOWN_CUPTI=1 makes PyTorch finalize CUPTI after a profile, which ends the cost. With "
      "older versions of CUPTI that has crashed programs that use graphs, so try it under --soak.";
  bool has_before_and_after = false;
  for (const std::string& graph : lines.by_time_spent(kGraphAxis)) {
    const Series* calls = lines.series(kLaunchCallCase, {{kGraphAxis, graph}});
    if (calls == nullptr || calls->counter(kBeforeProfilerCounter).empty()) continue;
    const double before = calls->median_counter(kBeforeProfilerCounter).value_or(0);
    has_before_and_after = true;
    // A change in the host's speed alone can make a call 1.7 times as slow, so the call must
    // double.
    const double after = calls->median_counter(kAfterProfilerCounter).value_or(0);
    if (after < 2 * before) continue;
    return advice(fmt::format(
        "It never finalizes it: to the end of the run, a launch call of graph {} takes {} more, {} "
        "where it took {}. {}",
        graph, duration_text((after - before) * kMicrosecond), duration_text(after * kMicrosecond),
        duration_text(before * kMicrosecond), kRemedy));
  }
  if (has_before_and_after)
    return advice("Its launch calls take less than twice as long at the end as before that.");
  return advice(
      fmt::format("If it stops CUPTI and does not finalize it, every later launch stays "
                  "slower, in the state none too. {}",
                  kRemedy));
}

}  // namespace graphbench
