#include <algorithm>

#include "analysis/compare/harm.h"
#include "analysis/report/run_text.h"
#include "analysis/report/sections.h"
#include "analysis/report/state_table.h"
#include "analysis/statistics/costs.h"
#include "model/program.h"
#include "model/replay.h"
#include "support/clock.h"

namespace graphbench::report {
namespace {

Html item(std::string_view label, const std::string& text, bool is_bad = false) {
  return html("<li><b{}>{}</b> {}</li>\n", is_bad ? " class=bad" : "", label, text);
}

/// One item for each message.
Html outcomes(const Run& run, Outcome outcome, std::string_view label) {
  std::map<std::string, std::vector<std::string_view>> rows_by_message;
  for (const Series& series : run.series) {
    if (series.count(outcome) > 0)
      rows_by_message[series.first_message(outcome)].push_back(series.name);
  }
  Html items;
  for (const auto& [message, rows] : rows_by_message) {
    items += item(
        label, fmt::format("{} ({}, first {})", message, counted(rows.size(), "row"), rows.front()),
        outcome == Outcome::failed);
  }
  return items;
}

Html stalls(const Run& run) {
  Html items;
  for (const Series& series : run.series) {
    const std::vector<double> times = series.real_times();
    if (times.empty() || series.metric.gating == Gating::none || series.metric.unit != Unit::time)
      continue;
    const auto [fastest, slowest] = std::ranges::minmax(times);
    if (!is_stall(slowest, fastest)) continue;
    items += item("Stall.",
                  fmt::format("{} took up to {}, against {} at best.", series.name,
                              duration_text(slowest), duration_text(fastest)),
                  true);
  }
  return items;
}

/// One item for each recorded graph.
Html real_graphs(const Run& run) {
  StateTable steady = make_state_table(run, {Stage::steady});
  std::map<std::string, std::vector<std::string>> figures;
  for (const StateTable::Line& line : take_replays(steady).lines) {
    const Metric& metric = *line.metric;
    if (line.find(kNoProfiler) == nullptr || metric.axes.contains(kWithoutAxis)) continue;
    figures[fmt::format("{}, graph {}.", value_in(metric.axes, kFromAxis),
                        value_in(metric.axes, kGraphAxis))]
        .push_back(metric.case_name.substr(metric.case_name.find('/') + 1) + " " +
                   line.cell_text(kNoProfiler));
  }
  Html items;
  for (const auto& [graph, times] : figures)
    items += item("Replay of " + graph, list_text(times) + ".");
  return items;
}

Html startup(const Run& run) {
  std::map<std::string_view, double> times;
  for (const Series& series : run.series) {
    const std::optional<double> time = series.median_time();
    const Metric& metric = series.metric;
    if (time && metric.stage == Stage::startup && metric.axes.empty() &&
        metric.profiler == kNoProfiler)
      times[metric.case_name] = *time;
  }
  if (!times.contains("Init/Total")) return {};
  std::string text =
      fmt::format("The first kernel has run {} after exec.", duration_text(times["Init/Total"]));
  if (times.contains("Init/cuInit") && times.contains("Init/Context")) {
    text += fmt::format(" cuInit takes {}, and the context {}.",
                        duration_text(times["Init/cuInit"]), duration_text(times["Init/Context"]));
  }
  const bool is_slow = times["Init/Total"] > 5.0 * kSecond;
  return item(is_slow ? "Slow start." : "Start-up.",
              text + (is_slow ? " graphbench doctor looks for the cause." : ""), is_slow);
}

Html costs(const Run& run) {
  const std::map<std::string, std::string> subjects = {
      {"Graph/Instantiate/shape:chain/profiler:none", "instantiating a chain"},
      {"Graph/RoundTrip/shape:chain/profiler:none", "running a chain as a graph"},
      {"Stream/RoundTrip/shape:chain/profiler:none", "running it on a stream"},
      {"Conditional/While/profiler:none", "a WHILE loop"}};
  std::string text;
  for (const CostLine& line : fit_cost_lines(run)) {
    if (!subjects.contains(line.name)) continue;
    text += fmt::format("{}{}: {} a {}", text.empty() ? "Fitted to the medians, " : "; ",
                        subjects.at(line.name), duration_text(line.each_ns),
                        line.metric.size_axis() == "trips" ? "trip" : "node");
  }
  return text.empty() ? Html() : item("Costs.", text + ".");
}

Html overheads(const Run& run) {
  const StateTable grid = make_state_table(run, {Stage::steady});
  Html items;
  for (const std::string_view state : grid.states) {
    const auto worst = std::ranges::max_element(grid.lines, {}, [&](const StateTable::Line& line) {
      return line.sure_overhead(state).value_or(0);
    });
    if (const std::optional<double> multiple = worst->sure_overhead(state)) {
      items += item(std::string(state) + ".",
                    fmt::format("Up to {} times as slow as with no profiler, in {}.",
                                short_number(*multiple), worst->name));
    }
  }
  return items;
}

}  // namespace

Html findings(const Run& run) {
  Html items = outcomes(run, Outcome::failed, "Failed.");
  if (!run.is_complete()) items += item("Incomplete.", run.fact(kIncompleteReasonKey), true);
  items += stalls(run);
  if (items.empty()) {
    const std::size_t samples = run.count(Outcome::measured);
    items = samples > 0 ? item("No failure", fmt::format("in {}.", counted(samples, "sample")))
                        : item("Nothing was measured.", "", true);
  }
  for (const std::string& note : split(run.fact(kNotesKey), '\n')) items += item("Note.", note);
  if (const std::string advice = own_profiler_advice(run); !advice.empty())
    items += item("Profiler.", advice);
  for (const std::string& fault : known_failures(run)) items += item("Known.", fault);
  for (const std::string& caveat : run.caveats) items += item("Note.", caveat);
  for (const Html& more : {real_graphs(run), startup(run), costs(run), overheads(run),
                           outcomes(run, Outcome::skipped, "Skipped.")})
    items += more;
  return items;
}

Html comparison_findings(const Comparison& comparison) {
  constexpr std::size_t kShownRows = 10;
  Html items = item(std::string(gate_headline(comparison.gate)) + ":", comparison.reason,
                    comparison.gate != Gate::pass);
  for (std::size_t i = 0; i < std::min(kShownRows, comparison.rows.size()); ++i) {
    const auto& [verdict, gate, reason] = comparison.rows[i].judgement;
    if (gate != Gate::pass)
      items += item(std::string(verdict_name(verdict)) + ":",
                    comparison.rows[i].name + ": " + reason, gate == Gate::fail);
  }
  for (const Difference& each : comparison.differences)
    items += item("Differs.", difference_text(each));
  for (const std::string& warning : comparison.warnings) items += item("Warning.", warning);
  return items;
}

}  // namespace graphbench::report
