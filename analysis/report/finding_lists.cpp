// Findings, as the items of a page's list.
#include <algorithm>

#include "analysis/report/findings.h"
#include "analysis/report/sections.h"

namespace graphbench::report {
namespace {

Html item(const RunFinding& finding) {
  return html("<li><b{}>{}</b> {}</li>\n", finding.is_bad ? " class=bad" : "", finding.label,
              finding.text);
}

}  // namespace

Html findings(const Run& run, bool only_bad) {
  Html items = item(run_verdict(run));
  for (const RunFinding& finding : run_findings(run)) {
    if (finding.is_bad || !only_bad) items += item(finding);
  }
  return items;
}

Html comparison_findings(const Comparison& comparison) {
  constexpr std::size_t kShownRows = 10;
  Html items = item({std::string(gate_headline(comparison.gate)) + ":", comparison.reason,
                     comparison.gate != Gate::pass});
  for (const std::string& cause : comparison.causes) items += item({"Cause.", cause});
  const bool is_explained = comparison.is_of_program && comparison.gate == Gate::fail;
  for (std::size_t i = 0; i < std::min(kShownRows, comparison.rows.size()) && !is_explained; ++i) {
    const auto& [verdict, gate, reason, rule] = comparison.rows[i].judgement;
    if (gate != Gate::pass) {
      items += item({std::string(verdict_name(verdict)) + ":",
                     comparison.rows[i].name + ": " + with_rule(reason, rule), gate == Gate::fail});
    }
  }
  for (const Difference& each : published(comparison.differences))
    items += item({"Differs.", difference_text(each)});
  for (const std::string& warning : comparison.warnings) items += item({"Warning.", warning});
  return items;
}

}  // namespace graphbench::report
