// A run on one screen.
#include "analysis/formats/audit_json.h"
#include "analysis/report/audit_text.h"
#include "analysis/report/findings.h"
#include "analysis/report/run_text.h"
#include "analysis/report/state_table.h"
#include "support/display.h"
#include "support/strings.h"

namespace graphbench {
namespace {

/// Lists the rows that the filter chose. Skipped rows are added separately, because a StateTable
/// leaves them out.
std::string chosen_rows(const Run& run, std::size_t width) {
  const StateTable grid =
      make_state_table(run, {Stage::startup, Stage::steady, Stage::lifecycle, Stage::exit});
  std::vector<Cells> rows = {{""}};
  rows.front().insert(rows.front().end(), grid.states.begin(), grid.states.end());
  for (const StateTable::Line& line : grid.lines) {
    Cells& row = rows.emplace_back(Cells{line.name});
    for (const std::string_view state : grid.states) row.push_back(line.cell_text(state));
  }
  std::string text = grid.lines.empty() ? "" : fitted_table(rows, "l", width);
  for (const Series& series : run.series) {
    if (!series.samples.empty() && series.count(Outcome::skipped) == series.samples.size())
      text += wrapped("  ", series.name + " was skipped", width);
  }
  return "\n" +
         wrapped("", "Medians. A profiler is a multiple of none, and ~ may be noise.", width) +
         text;
}

}  // namespace

std::string output_of_failure(const Run& run) {
  for (const Series& series : run.series) {
    for (const Sample& sample : series.samples) {
      if (sample.outcome == Outcome::failed && !trimmed(sample.failure.output).empty())
        return "\n" + last_lines("output", sample.failure.output);
    }
  }
  return "";
}

std::string run_brief(const Run& run, const std::string& file, std::size_t width) {
  const report::RunFinding verdict = report::run_verdict(run);
  const std::string title = report::run_title(run);
  std::string text =
      wrapped(verdict.label + " ", verdict.text + (title.empty() ? "" : " (" + title + ")"), width);
  if (const std::optional<Audit> audit = stored_audit(run))
    text += "\n" + report::audit_text(*audit, width);
  const std::vector<report::RunFinding> findings = report::run_findings(run);
  if (!findings.empty()) text += "\n";
  for (const report::RunFinding& finding : findings)
    text += wrapped("- ", finding.label + " " + finding.text, width);
  text += output_of_failure(run);
  if (!run.fact(kFilterKey).empty()) text += chosen_rows(run, width);
  if (const std::string words = lifecycle_verdict(run); !words.empty())
    text += "\n" + wrapped("", words, width);
  return text + "\n" +
         wrapped("",
                 file.empty()
                     ? "No file was written. --benchmark_out=FILE keeps every sample."
                     : fmt::format("Every sample is in {}. graphbench report makes a page of it.",
                                   file),
                 width);
}

}  // namespace graphbench
