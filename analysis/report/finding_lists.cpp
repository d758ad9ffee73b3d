// Findings, as the items of a page's list.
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

}  // namespace graphbench::report
