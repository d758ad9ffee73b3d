// The account of a start on a page.
#include <algorithm>

#include "analysis/report/start_text.h"
#include "analysis/report/waterfall_chart.h"

namespace graphbench::report {
namespace {

Html start_bars(const std::string& title, const std::vector<StartLine>& lines,
                double StartLine::*which, double longest) {
  std::vector<WaterfallBar> bars;
  bars.reserve(lines.size());
  for (const StartLine& line : lines) bars.push_back({line.words, line.*which});
  return waterfall_chart(title, bars, longest, /*label_width=*/180);
}

}  // namespace

Html start_section(const ShownStart& start) {
  const double total = start.account.total();
  if (total <= 0) return {};
  const std::vector<StartLine> lines = start_lines(start);
  const auto title = [&](const char* which) {
    return start.second != nullptr ? fmt::format("The account of the start ({})", which)
                                   : "The account of the start";
  };
  const double longest = std::max(total, start.second != nullptr ? start.second->total() : 0);
  Html charts = start_bars(title(start.title), lines, &StartLine::time, longest);
  if (start.second != nullptr)
    charts += start_bars(title(start.second_title), lines, &StartLine::second_time, longest);
  Html details;
  for (const StartLine& line : lines) {
    if (!line.details.empty()) details += html("<li><b>{}:</b> {}</li>", line.words, line.details);
  }
  return html("<p>{}</p>\n<div class=\"charts pair\">{}<ul>{}</ul></div>\n", start_sentence(start),
              charts, details);
}

}  // namespace graphbench::report
