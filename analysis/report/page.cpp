#include "analysis/report/page.h"

#include <algorithm>

#include "analysis/formats/audit_json.h"
#include "analysis/report/audit_text.h"
#include "analysis/report/findings.h"
#include "analysis/report/sections.h"
#include "model/privacy.h"
#include "support/version.h"

namespace graphbench::report {
namespace {

constexpr const char* kStyle = R"(
:root { color-scheme: light dark; --paper: #fff; --ink: #1b1f24; --faint: #555e68; --rule: #d9dde2; --bad: #b3261e;
  --s0: #0072b2; --s1: #c25400; --s2: #007a5a; --s3: #a8508a; --s4: #333; --s5: #8a6d00;
  --h1: #fdf0d5; --h2: #fbd9a0; --h3: #f5b26b; --h4: #e8874a; }
@media (prefers-color-scheme: dark) {
  :root { --paper: #15181c; --ink: #e6e9ed; --faint: #a3acb7; --rule: #363d46; --bad: #ff9a90;
    --s0: #56b4e9; --s1: #ffa04d; --s2: #3ecf9f; --s3: #e79cc8; --s4: #ddd; --s5: #e6d44a;
    --h1: #33291a; --h2: #54391a; --h3: #75461a; --h4: #97491a; } }
body { background: var(--paper); color: var(--ink); font: 15px/1.45 system-ui, sans-serif;
  max-width: 1200px; margin: 0 auto; padding: 12px 20px 40px; overflow-wrap: break-word; }
h2 { border-bottom: 2px solid var(--rule); margin-top: 1.6em; }
h3 { margin: 1.4em 0 0; }
.note { color: var(--faint); margin: .2em 0 .7em; font-size: 13px; }
.bad { color: var(--bad); }
.bad::before { content: "\2716\a0"; }
.wide, pre { overflow-x: auto; }
table { border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { border-bottom: 1px solid var(--rule); padding: 2px 8px; text-align: left; }
td .note { margin: 0; }
td .bad, .r, .legend span { white-space: nowrap; }
.r { text-align: right; } th.r { white-space: normal; }
@media (max-width: 600px) { td:not(.r) { overflow-wrap: anywhere; min-width: 6em; } }
.heat { display: block; margin: -2px -8px; padding: 2px 8px; }
.h1 { background: var(--h1); } .h2 { background: var(--h2); }
.h3 { background: var(--h3); font-weight: bold; } .h4 { background: var(--h4); font-weight: bold; }
summary { cursor: pointer; margin: .5em 0; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(380px, 100%), 1fr)); gap: 20px; }
.pair { grid-template-columns: repeat(auto-fit, minmax(min(380px, 100%), 1fr)); }
figure { margin: 0; }
figcaption { font-weight: bold; font-size: 13px; }
.legend { font-size: 12px; } .legend span { margin-right: 8px; display: inline-block; }
.legend svg { width: 40px; margin-right: 4px; vertical-align: middle; }
.samples { width: 230px; vertical-align: middle; }
text { fill: var(--ink); font-size: 13px; } .samples text { font-size: 11px; }
.s0 { color: var(--s0); } .s1 { color: var(--s1); } .s2 { color: var(--s2); }
.s3 { color: var(--s3); } .s4 { color: var(--s4); } .s5 { color: var(--s5); }
path, rect, circle { fill: currentColor; stroke: currentColor; }
.line { fill: none; stroke-width: 1.5; } .hollow { fill: var(--paper); }
.trend text { font-size: 24px; } .trend .line { stroke-width: 3; stroke-linecap: round; }
.band { opacity: .25; } .step { stroke: var(--bad); stroke-width: 3; }
.driver { stroke: var(--faint); stroke-width: 2; stroke-dasharray: 8 6; }
li { margin: .3em 0; } figcaption { overflow-wrap: anywhere; }
.grid { stroke: var(--rule); } .ink { stroke: var(--ink); stroke-width: 2; }
)";

/// Titles each run by its GPU and driver, and adds a number where titles are equal.
TitledRuns with_titles(const std::vector<Input>& inputs) {
  TitledRuns runs;
  std::map<std::string, int> counts;
  for (const Input& input : inputs) {
    const std::string title = run_title(input.run);
    runs.push_back({title.empty() ? std::filesystem::path(input.name).filename().string() : title,
                    &input.run});
    ++counts[runs.back().title];
  }
  for (int number = 1; TitledRun & each : runs) {
    if (counts[each.title] > 1) each.title += fmt::format(", run {}", number);
    ++number;
  }
  return runs;
}

Html run_details(const Run& run, bool with_rows) {
  Html details;
  for (const auto part : {program_sections, overhead_map, lifecycle_matrix}) details += part(run);
  return html("{}{}{}", details, with_rows ? all_rows(run) : Html(), machine_facts(run));
}

}  // namespace

std::string whole_page(const std::string& title, const Html& body) {
  return html(R"(<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>graphbench: {}</title><style>{}</style></head>
<body>{}<p class=note>Made by graphbench {}.</p></body></html>
)",
              title, Html{kStyle}, body, version())
      .markup;
}

std::string report_page(const std::vector<Input>& inputs, const CompareOptions& options,
                        const Html& examinations) {
  // More curves than this cannot be told apart.
  constexpr std::size_t kMostDrawn = 12;
  const TitledRuns runs = with_titles(inputs);
  if (runs.empty())
    return whole_page("doctor", html("<h1>graphbench report</h1>\n{}", examinations));
  Html top;
  if (runs.size() == 2) {
    const Comparison comparison = compare(*runs[0].run, *runs[1].run, options);
    top = html("<h3>{} against {}</h3>{}", runs[1].title, runs[0].title,
               comparison_section(comparison, *runs[0].run, *runs[1].run));
  }
  if (runs.size() > 2) {
    top = html(
        "<p>These {} runs are drawn together, and not judged against each other. For a verdict, "
        "give report two of them, or give history their folder.</p>\n",
        runs.size());
  }
  for (std::size_t index = 0; index < runs.size(); ++index) {
    const Run& run = *runs[index].run;
    const std::optional<Audit> audit = runs.size() > 2 ? std::nullopt : stored_audit(run);
    top += html("<h3>{}</h3><p class=note>{} {} {}</p>{}<ul>{}</ul>\n", runs[index].title,
                run.fact(kDateKey), std::filesystem::path(inputs[index].name).filename().string(),
                command_identity(run.fact(kCommandKey)), audit ? audit_section(*audit) : Html(),
                findings(run, runs.size() > 2));
  }
  const TitledRuns drawn(runs.begin(),
                         runs.begin() + std::min<std::ptrdiff_t>(std::ssize(runs), kMostDrawn));
  Html details =
      html("<h2>Measurements</h2>\n{}{}{}{}{}",
           drawn.size() < runs.size() ? html("<p>Only the first {} runs are drawn. graphbench "
                                             "history and fleet draw any number.</p>",
                                             kMostDrawn)
                                      : Html(),
           profiler_states(runs), waterfall(drawn), scaling_charts(drawn), rows_by_run(runs));
  for (const TitledRun& each : drawn) {
    details += runs.size() == 1
                   ? run_details(*each.run, true)
                   : folded("More on " + each.title, run_details(*each.run, runs.size() == 2));
  }
  return whole_page(runs.back().title, html("<h1>graphbench report</h1>\n{}<h2>Findings</h2>\n{}{}",
                                            examinations, top, details));
}

}  // namespace graphbench::report
