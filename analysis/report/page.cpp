#include "analysis/report/page.h"

#include "analysis/report/sections.h"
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
.heat { display: block; margin: -2px -8px; padding: 2px 8px; }
.h1 { background: var(--h1); } .h2 { background: var(--h2); }
.h3 { background: var(--h3); font-weight: bold; } .h4 { background: var(--h4); font-weight: bold; }
summary { cursor: pointer; margin: .5em 0; }
.charts { display: grid; grid-template-columns: repeat(auto-fill, minmax(min(380px, 100%), 1fr)); gap: 20px; }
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
.grid { stroke: var(--rule); } .ink { stroke: var(--ink); stroke-width: 2; }
)";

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

std::string machine_text(const Run& run) {
  std::string machine;
  for (const char* key : {kGpuNameKey, kKernelModuleKey, kHostNameKey, kDateKey}) {
    const std::string value = run.fact(key);
    if (!value.empty()) machine += (machine.empty() ? "" : ", ") + value;
  }
  return machine;
}

std::string report_page(const std::vector<Input>& inputs, const CompareOptions& options,
                        const Html& examinations) {
  Html top;
  Html details;
  if (inputs.size() == 2) {
    const Comparison comparison = compare(inputs[0].run, inputs[1].run, options);
    top = html("<h3>Comparison</h3><p class=note>{} against the base {}</p><ul>{}</ul>\n",
               inputs[1].name, inputs[0].name, comparison_findings(comparison));
    details =
        html("<h2>Comparison</h2>{}", comparison_rows(comparison, inputs[0].run, inputs[1].run));
  }
  for (const Input& input : inputs) {
    top += html("<h3>{}</h3><p class=note>{}</p><ul>{}</ul>\n", input.name, machine_text(input.run),
                findings(input.run));
    details += html("<h2>{}</h2>\n", input.name);
    for (const auto part : {waterfall, program_tables, scaling_charts, overhead_map,
                            lifecycle_matrix, all_rows, machine_facts})
      details += part(input.run);
  }
  Html body = html("<h1>graphbench report</h1>\n{}", examinations);
  if (!inputs.empty()) body += html("<h2>Findings</h2>\n{}{}", top, details);
  return whole_page(inputs.empty() ? "doctor" : inputs.back().name, body);
}

}  // namespace graphbench::report
