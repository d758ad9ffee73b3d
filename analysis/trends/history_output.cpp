#include <fmt/format.h>

#include "analysis/compare/row_json.h"
#include "analysis/formats/json_output.h"
#include "analysis/trends/history.h"
#include "analysis/trends/trend_charts.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

std::string run_text(const RunDigest& digest) {
  const std::string date = digest.run.fact(kDateKey);
  return date.empty() ? digest.name : fmt::format("{} ({})", digest.name, date);
}

std::vector<Difference> new_in(const History& history, std::size_t run) {
  return run == 0 ? std::vector<Difference>()
                  : find_differences(history.runs[run - 1].run, history.runs[run].run);
}

std::vector<Difference> shown(const std::vector<Difference>& differences, bool is_published) {
  return is_published ? published(differences) : differences;
}

Description::Part timeline(const History& history, bool is_published) {
  Description::Part part;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    for (const Difference& each : shown(new_in(history, run), is_published))
      part.items.push_back(fmt::format("{}  {}", history.runs[run].name, difference_text(each)));
  }
  part.title = fmt::format(
      "{}, from {} to {}. {}", counted(history.runs.size(), "run"), run_text(history.runs.front()),
      run_text(history.runs.back()),
      part.items.empty() ? "They record no change in machine or set-up." : "Changes of set-up:");
  return part;
}

/// Describes the changes that came between the same two runs.
Description::Part event(const History& history, const std::vector<const Change*>& changes,
                        bool is_published) {
  const Change& first = *changes.front();
  Description::Part part{.title = fmt::format("From {} to {}", run_text(history.runs[first.from]),
                                              run_text(history.runs[first.to])),
                         .table = {{"Verdict", "Change", "Benchmark", "Before", "After", "Reason"}},
                         .alignment = "lllrrl"};
  for (const Difference& each : shown(first.differences, is_published))
    part.items.push_back("meanwhile: " + difference_text(each));
  if (part.items.empty()) part.items = {"meanwhile: no recorded change of set-up"};
  for (const Change* change : changes) {
    const auto value = [&](std::optional<double> time) {
      return time ? value_text(change->unit, *time) : "";
    };
    if (change->judgement.gate != Gate::pass) part.bad_cells.emplace(part.table.size(), 0);
    part.table.push_back({std::string(verdict_name(change->judgement.verdict)),
                          std::string(kind_name(change->kind)), change->name,
                          value(change->before_ns), value(change->after_ns),
                          change->judgement.text()});
  }
  return part;
}

}  // namespace

Description describe_history(const History& history, bool is_published) {
  Description description{history.gate, history.reason, {}, history.warnings};
  if (!history.runs.empty()) description.parts.push_back(timeline(history, is_published));
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Change*>> events;
  for (const Change& change : history.changes) events[{change.to, change.from}].push_back(&change);
  for (const auto& [when, changes] : events)
    description.parts.push_back(event(history, changes, is_published));
  return description;
}

std::string history_table(const History& history, std::size_t width) {
  RunList runs;
  for (const RunDigest& digest : history.runs) runs.push_back(&digest);
  const std::string figures = figures_table(runs, true, width);
  return terminal_text(describe_history(history, false), false, width,
                       figures.empty() ? "" : "\nThe runs' medians\n" + figures);
}

std::string history_json(const History& history) {
  OutputJson runs = OutputJson::array();
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    runs.push_back({{"file", history.runs[run].name},
                    {"date", history.runs[run].run.fact(kDateKey)},
                    {"differences", new_in(history, run)}});
  }
  const auto change_json = [&](const Change& change) {
    return OutputJson{
        {"name", change.name},
        {"kind", kind_name(change.kind)},
        {"verdict", verdict_name(change.judgement.verdict)},
        {"gate", gate_name(change.judgement.gate)},
        {"reason", change.judgement.reason},
        {"rule", rule_json(change.judgement.rule)},
        {"from", history.runs[change.from].name},
        {"to", history.runs[change.to].name},
        {"ratio",
         change.before_ns > 0.0 ? OutputJson(*change.after_ns / *change.before_ns) : OutputJson()},
        {"before_ns", or_null(change.before_ns)},
        {"after_ns", or_null(change.after_ns)},
        {"differences", change.differences}};
  };
  return json_document({{"verdict", gate_name(history.gate)},
                        {"reason", history.reason},
                        {"warnings", history.warnings},
                        {"detectable", sensitivity_json<OutputJson>(history.sensitivity)},
                        {"detectable_ratios", history.sensitivity},
                        {"changes", list_of(history.changes, change_json)},
                        {"runs", runs}});
}

}  // namespace graphbench
