#include <fmt/format.h>

#include "analysis/compare/comparison_output.h"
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
  return printable(date.empty() ? digest.name : fmt::format("{} ({})", digest.name, date));
}

std::vector<Difference> new_in(const History& history, std::size_t run) {
  return run == 0 ? std::vector<Difference>()
                  : find_differences(history.runs[run - 1].run, history.runs[run].run);
}

std::string timeline(const History& history) {
  if (history.runs.empty()) return "";
  std::string text = fmt::format("{}, from {} to {}\n", counted(history.runs.size(), "run"),
                                 run_text(history.runs.front()), run_text(history.runs.back()));
  std::vector<Cells> rows;
  for (std::size_t run = 0; run < history.runs.size(); ++run) {
    for (const Difference& each : new_in(history, run))
      rows.push_back({history.runs[run].name, difference_text(each)});
  }
  return text + (rows.empty() ? "They record no change in machine or set-up.\n"
                              : "\nChanges of set-up\n" + indented_table(rows, "ll"));
}

/// Of changes that came between the same two runs.
std::string event_text(const History& history, const std::vector<const Change*>& changes) {
  const Change& first = *changes.front();
  std::string text = fmt::format("\nFrom {} to {}\n", run_text(history.runs[first.from]),
                                 run_text(history.runs[first.to]));
  for (const Difference& each : first.differences)
    text += "  meanwhile: " + printable(difference_text(each)) + "\n";
  if (first.differences.empty()) text += "  meanwhile: no recorded change of set-up\n";
  std::vector<Cells> rows;
  for (const Change* change : changes) {
    const auto value = [&](std::optional<double> time) {
      return time ? value_text(change->unit, *time) : "";
    };
    rows.push_back({std::string(verdict_name(change->judgement.verdict)),
                    std::string(kind_name(change->kind)), change->name, value(change->before_ns),
                    value(change->after_ns), change->judgement.text()});
  }
  return text + indented_table(rows, "lllrrl");
}

}  // namespace

std::string history_table(const History& history, std::size_t width) {
  std::map<std::pair<std::size_t, std::size_t>, std::vector<const Change*>> events;
  for (const Change& change : history.changes) events[{change.to, change.from}].push_back(&change);
  std::string text = timeline(history) + warning_lines(history.warnings, width);
  for (const auto& [when, changes] : events) text += event_text(history, changes);
  RunList runs;
  for (const RunDigest& digest : history.runs) runs.push_back(&digest);
  if (const std::string figures = figures_table(runs, true, width); !figures.empty())
    text += "\nThe runs' medians\n" + figures;
  return with_verdict(history.gate, history.reason, text, width);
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
